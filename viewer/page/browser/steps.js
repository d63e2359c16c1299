// What the scenarios do to the page, and how they look at it.
import assert from 'node:assert/strict';
import upng from 'upng-js';
import { PATIENCE_MS, reachState } from './chromium.js';
import { whipcord } from './whipcord.js';

/** Runs `whipcord play`, and opens its page. */
export async function play(page, address, ...args) {
  const player = whipcord('play', address, '--no-open', ...args);
  await page.goto(await player.url);
  await reachState(page, 'playing');
  return player;
}

/** Opens a server's own page, at an address that has `?name=`. */
export async function joinAt(page, url) {
  await page.goto(url);
  await reachState(page, 'playing');
}

export const transportOf = (page) => page.getAttribute('body', 'data-transport');

/** The test that started this script types the line into the server's console. */
export const enter = (line) => console.log(`enter ${line}`);

export async function eventually(what, check) {
  for (const started = Date.now(); Date.now() - started < PATIENCE_MS; await new Promise((resolve) => setTimeout(resolve, 50))) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`never happened: ${what}`);
}

export async function say(page, text) {
  await page.keyboard.press('Enter');
  await page.keyboard.insertText(text);
  await page.keyboard.press('Enter');
}

export const see = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor({ state: 'attached' });

/** For what shows only for a moment: from now on, `window.hasSeen` says whether it has. */
export const watchFor = (page, selector, text) => page.evaluate(([selector, text]) => {
  const look = () => (window.hasSeen ||= [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text)));
  window.hasSeen = false;
  new window.MutationObserver(look).observe(document.body, { subtree: true, childList: true });
}, [selector, text]);

export const drawFrames = (page, count) => page.evaluate(async (count) => {
  for (let frame = 0; frame < count; frame++) await new Promise(window.requestAnimationFrame);
}, count);

/** Runs in a page, so that its frames come 60 times a second without a GPU. */
export function drawNothing() {
  for (const call of ['clear', 'drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) WebGL2RenderingContext.prototype[call] = () => {};
}

/** Each pixel of the 3D view alone, as a number 0xRRGGBB. */
export async function pixels(page) {
  const show = (visibility) => page.evaluate((visibility) => {
    document.querySelectorAll('body > :not(canvas)').forEach((element) => (element.style.visibility = visibility));
  }, visibility);
  await show('hidden');
  const png = await page.screenshot();
  await show('');
  const bytes = Buffer.from(upng.toRGBA8(upng.decode(png))[0]);
  return Array.from({ length: bytes.length / 4 }, (_, pixel) => bytes.readUIntBE(4 * pixel, 3));
}

export const differing = (before, after) => before.filter((pixel, index) => pixel !== after[index]).length;

/** How many pixels are about this colour, whose every channel is 0 or 255. */
export async function area(page, color) {
  const isNear = (pixel) => [16, 8, 0].every((shift) => Math.abs(((pixel >> shift) & 255) - ((color >> shift) & 255)) < 70);
  return (await pixels(page)).filter(isNear).length;
}

/** The view, once it is the same twice running. */
export const stillPixels = (page) => eventually('a still view', async () => {
  const before = await pixels(page);
  await drawFrames(page, 3);
  return differing(before, await pixels(page)) === 0 && before;
});

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Fails unless each box is on a screen of this size, and clear of the others. */
export function assertApart(boxes, width, height) {
  for (const box of boxes) {
    assert.ok(box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height, JSON.stringify(box));
    assert.deepEqual(boxes.filter((other) => other !== box && overlap(box, other)), [], JSON.stringify(box));
  }
}
