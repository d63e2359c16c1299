// A status line, a refusal, and then a kick.
import assert from 'node:assert/strict';
import { reachState } from '../chromium.js';
import { play, say } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page, address) => {
  const refused = whipcord('play', address, '--no-open');
  await page.goto(await refused.url);
  await page.getByText('Looking for <your> ticket').waitFor();
  console.log('enter decide');
  await reachState(page, 'refused');
  assert.match(await page.innerText('#screen'), /Could not join\s+the server refused: no ticket/);
  assert.equal(await refused.code, 1);

  const kicked = await play(page, address, '--token', 'ticket');
  await say(page, '/kick for talking');
  await reachState(page, 'disconnected');
  assert.match(await page.innerText('#screen'), /Disconnected\s+.*for talking/);
  assert.equal(await kicked.code, 0);
};
