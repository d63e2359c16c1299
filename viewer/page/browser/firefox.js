// Opens a page in the machine's own Firefox. Playwright drives only its own builds of it, so this uses WebDriver BiDi.
import puppeteer from 'puppeteer-core';
import { PATIENCE_MS, findProgram } from './chromium.js';

/** Calls `use` with a new page, and then closes the browser. Firefox has WebGL only on a display, which DISPLAY names. */
export async function withFirefox(use) {
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findProgram('FIREFOX', ['firefox-esr', 'firefox']),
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
