// Opens the page in the machine's own Chromium, for the tests and for the README's picture.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** How long anything may take before it counts as never happening. */
export const PATIENCE_MS = 120_000;

function findChromium() {
  const candidates = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error('Chromium is not on the PATH: install it, or set CHROMIUM to its program');
  return found;
}

/** Calls `use` with a new page that draws without a GPU, and then closes the browser. */
export async function withPage(options, use) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    timeout: PATIENCE_MS,
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic'],
  });
  try {
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    return await use(page);
  } finally {
    await browser.close();
  }
}

export const reachState = (page, state) => page.waitForSelector(`body[data-state=${state}]`, { state: 'attached' });

/** Turns the camera as a user would. */
export async function drag(page, right, down) {
  const { width, height } = page.viewportSize();
  await page.mouse.move(width / 2, height / 2);
  await page.mouse.down();
  await page.mouse.move(width / 2 + right, height / 2 + down);
  await page.mouse.up();
}
