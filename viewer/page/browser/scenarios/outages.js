// A server that falls silent, seen from `play` and from its own page, and a lost WebGL context. Each comes back.
import assert from 'node:assert/strict';
import { reachState } from '../chromium.js';
import { differing, eventually, pixels, play, see, stillPixels } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page, folder) => {
  const server = whipcord('serve', folder, '--port', '0', '--no-open');
  const suspend = async (warning) => {
    server.signal('SIGSTOP');
    await see(page, '#warning:visible', warning);
    await reachState(page, 'unresponsive');
    server.signal('SIGCONT');
    await reachState(page, 'playing');
    await page.waitForSelector('#warning', { state: 'hidden' });
  };
  await play(page, await server.address, '--profile', 'second');
  await suspend('the server is not answering');

  const before = await stillPixels(page);
  const context = await page.evaluateHandle(() => document.querySelector('#view').getContext('webgl2').getExtension('WEBGL_lose_context'));
  await context.evaluate((extension) => extension.loseContext());
  await see(page, '#warning:visible', 'WebGL context was lost');
  await context.evaluate((extension) => extension.restoreContext());
  await page.waitForSelector('#warning', { state: 'hidden' });
  await eventually('the same view', async () => differing(before, await pixels(page)) === 0);

  await page.goto(await server.url);
  await reachState(page, 'playing');
  await suspend('whipcord is not answering');
  server.signal('SIGKILL');
  await reachState(page, 'disconnected');
  assert.match(await page.innerText('#screen'), /whipcord has stopped/);
};
