// Runs one of the scenarios, for the tests in tests/whipcord/viewer: node browser/run.js NAME ARGUMENT
// It fails on an error in the console, unless the scenario exports a pattern for it as `expectedError`, and on
// any request that leaves the page's own address.
import assert from 'node:assert/strict';
import { withPage } from './chromium.js';

const [name, argument] = process.argv.slice(2);
const { default: scenario, expectedError } = await import(`./scenarios/${name}.js`);

await withPage({ viewport: { width: 560, height: 360 } }, async (page) => {
  const [errors, requests] = [[], []];
  page.on('console', (message) => message.type() === 'error' && !expectedError?.test(message.text()) && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.stack));
  page.on('request', (request) => /^(blob|data):/.test(request.url()) || requests.push([request.url(), page.url()]));
  try {
    await scenario(page, argument);
  } finally {
    errors.forEach((error) => console.error(`in the console: ${error}`));
  }
  assert.deepEqual(errors, []);
  assert.deepEqual(requests.filter(([url, root]) => !url.startsWith(root) && !/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/.test(url)), []);
});
process.exit();
