// Opens the page in the machine's own Chromium, for the tests and for the README's picture.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** How long anything may take before it counts as never happening. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

/** Gives the program that an environment variable names, or else the first of these on the PATH. */
export function findProgram(variable, names) {
  const candidates = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = process.env[variable] ?? candidates.find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on the PATH: install it, or set ${variable} to its program`);
  return found;
}

/** Calls `use` with a browser that draws without a GPU, and then closes it. */
export async function withBrowser(flags, use) {
  const browser = await chromium.launch({
    executablePath: findProgram('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']),
    timeout: PATIENCE_MS,
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', ...flags],
  });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

export const withPage = (options, use) => withBrowser([], async (browser) => {
  const page = await (await browser.newContext(options)).newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  return use(page);
});

export const reachState = (page, state) => page.waitForSelector(`body[data-state=${state}]`, { state: 'attached' });

/** Turns the camera as a user would. */
export async function drag(page, right, down) {
  const { width, height } = page.viewportSize();
  await page.mouse.move(width / 2, height / 2);
  await page.mouse.down();
  await page.mouse.move(width / 2 + right, height / 2 + down);
  await page.mouse.up();
}
