// Opens a page in the machine's own Firefox. Playwright drives only its own builds of it, so this uses WebDriver BiDi.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import puppeteer from 'puppeteer-core';
import { PATIENCE_MS, findProgram } from './chromium.js';

/** On Linux, Firefox has WebGL only on a display. This starts one that ends with this process, and gives its name. */
async function startDisplay() {
  const server = spawn(findProgram('XVFB', ['Xvfb']), ['-displayfd', '1', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] });
  process.on('exit', () => server.kill());
  const [number] = await once(server.stdout, 'data', { signal: AbortSignal.timeout(PATIENCE_MS) });
  return `:${String(number).trim()}`;
}

/** Calls `use` with a new page, and then closes the browser. */
export async function withFirefox(use) {
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findProgram('FIREFOX', ['firefox-esr', 'firefox']),
    ...(process.platform === 'linux' && { headless: false, env: { ...process.env, DISPLAY: await startDisplay(), GDK_BACKEND: 'x11' } }),
    timeout: PATIENCE_MS,
    defaultViewport: { width: 400, height: 300 },
    extraPrefsFirefox: { 'webgl.force-enabled': true },
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    return await use(page);
  } finally {
    await browser.close();
  }
}
