// Counts WebGL's own draw calls, with a whip, a rope and a chain in view, and then with 100 players who have them.
import assert from 'node:assert/strict';
import { play } from '../steps.js';
import { whipcord } from '../whipcord.js';

function countDraws() {
  const gl = WebGL2RenderingContext.prototype;
  for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced', 'drawRangeElements']) {
    const draw = gl[name];
    gl[name] = function (...args) {
      window.calls++;
      return draw.apply(this, args);
    };
  }
  const request = window.requestAnimationFrame;
  window.frameCalls = [];
  window.requestAnimationFrame = (draw) => request((time) => {
    window.calls = 0;
    draw(time);
    if (window.calls) window.frameCalls.push(window.calls);
  });
}

export default async (page, address) => {
  await page.addInitScript(countDraws);
  await play(page, address);
  const calls = [];
  for (const [more, players] of [[2, 3], [97, 100]]) {
    whipcord('bots', address, '--count', String(more), '--for', '600', '--spread', '20');
    await page.waitForSelector(`body[data-players="${players}"]`);
    await page.waitForFunction((players) => document.querySelector('#chat-lines').textContent.includes(`${players} hold`), players);
    await page.evaluate(() => (window.frameCalls = []));
    await page.waitForFunction(() => window.frameCalls.length >= 6);
    calls.push(await page.evaluate(() => window.frameCalls.at(-1)));
  }
  console.error(`draw calls with 3 and with 100 players: ${calls.join(', ')}`);
  assert.ok(calls[0] > 0 && calls[1] === calls[0]);
};
