// `serve --open`, on a server that has a password and a script that throws.
import assert from 'node:assert/strict';
import { reachState } from '../chromium.js';
import { say, see } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page, folder) => {
  const server = whipcord('serve', folder, '--port', '0', '--set', 'password=sesame', '--open', '--no-open');
  await page.goto(await server.url);
  await reachState(page, 'playing');
  await say(page, '/trick');
  await see(page, '#log .Error', /^server\[tricks\].*no such trick/);

  server.interrupt();
  await reachState(page, 'disconnected');
  assert.equal(await server.code, 0);
};
