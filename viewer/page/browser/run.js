// Runs one of the scenarios, for the tests in tests/whipcord/viewer: node browser/run.js NAME ARGUMENT
// It fails on an error in the console, unless the scenario exports a pattern for it as `expectedError`, and on
// any request that leaves the page's own address. A scenario may export further `flags` for Chromium.
// Its third argument opens a page in a new profile, which is another player.
import assert from 'node:assert/strict';
import { PATIENCE_MS, withBrowser } from './chromium.js';

const [name, argument] = process.argv.slice(2);
const { default: scenario, expectedError, flags = [] } = await import(`./scenarios/${name}.js`);

await withBrowser(flags, async (browser) => {
  const [errors, strays] = [[], []];
  async function newProfile(options) {
    const page = await (await browser.newContext({ viewport: { width: 560, height: 360 }, ...options })).newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('console', (message) => message.type() === 'error' && !expectedError?.test(message.text()) && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('request', (request) => {
      if (request.isNavigationRequest() || /^(blob|data):/.test(request.url())) return;
      if (!request.url().startsWith(new URL('.', page.url()).href) && !page.mayRequest?.test(request.url())) strays.push(request.url());
    });
    return page;
  }
  try {
    await scenario(await newProfile(), argument, newProfile);
  } catch (error) {
    for (const page of browser.contexts().flatMap((context) => context.pages())) {
      console.error(`on the page: ${await page.textContent('body', { timeout: 5000 }).then((text) => text.replace(/\s+/g, ' '), () => 'nothing')}`);
    }
    throw error;
  } finally {
    errors.forEach((error) => console.error(`in the console: ${error}`));
  }
  assert.deepEqual(errors, []);
  assert.deepEqual(strays, []);
});
process.exit();
