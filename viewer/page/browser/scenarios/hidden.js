// A browser gives a hidden page no animation frames. A headless one is never hidden, so they are held back here.
import assert from 'node:assert/strict';
import { reachState } from '../chromium.js';
import { eventually, play, say, see } from '../steps.js';

export default async (page, address) => {
  let received = 0;
  page.on('websocket', (socket) => socket.on('framereceived', () => received++));
  await play(page, address, '--name', 'Ada');
  await page.evaluate(() => {
    const [request, held] = [window.requestAnimationFrame, []];
    window.requestAnimationFrame = (draw) => (window.heldBack = held.push(draw));
    window.reveal = () => held.forEach((window.requestAnimationFrame = request.bind(window)));
  });
  await eventually('a frame held back', () => page.evaluate(() => window.heldBack));
  const before = received;
  await say(page, 'while hidden');
  await page.waitForTimeout(2000);
  assert.ok(received - before <= 1, `${received - before} frames came`);
  assert.equal(await page.evaluate(() => window.heldBack), 1);
  await page.evaluate(() => window.reveal());
  await see(page, '#chat-lines li', 'while hidden');

  await page.reload();
  await reachState(page, 'playing');
  await say(page, 'after reloading');
  await see(page, '#chat-lines li', 'after reloading');
  assert.deepEqual(await page.locator('#chat-lines span').allTextContents(), ['while hidden', 'after reloading']);
};
