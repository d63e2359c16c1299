// A client script in JavaScript binds V to the camera, and one in Lua binds X to an error. A third binds a key of every kind.
import assert from 'node:assert/strict';
import { differing, enter, play, see, stillPixels, watchFor } from '../steps.js';

const SAME = 'Space Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown Shift CapsLock NumLock ScrollLock Pause PrintScreen ContextMenu Alt F1 F12 Numpad0 Numpad9 q 7 ,';
/** Each name of `Key.bind`, with the browser's name for that key. */
const KEYS = [...SAME.split(' ').map((key) => [key.toLowerCase(), key]), ['ctrl', 'Control'], ...['Up', 'Down', 'Left', 'Right'].map((way) => [way.toLowerCase(), `Arrow${way}`])];

export default async (page, address) => {
  await play(page, address);
  await see(page, '#bound-keys button', /^V <b>camera$/);
  const before = await stillPixels(page);
  await watchFor(page, '#notifications', 'from behind');
  await page.keyboard.press('v');
  await page.waitForFunction(() => window.hasSeen);
  await page.waitForSelector('body[data-camera=script]');
  assert.ok(differing(before, await stillPixels(page)) > before.length / 4);
  await page.keyboard.press('Shift+V');
  await page.waitForSelector('body[data-camera=orbit]');

  await see(page, '#bound-keys', 'X');
  await page.keyboard.press('x');
  await see(page, '#log .Error', /^client\[tricks\].*no such trick/);
  await see(page, '#error-count', /\d/);

  // A restart gives the camera back, and runs the script anew.
  await page.keyboard.press('v');
  await page.waitForSelector('body[data-camera=script]');
  enter('restart keys');
  await page.waitForSelector('body[data-camera=orbit]');
  await page.locator('#log li').filter({ hasText: 'V is bound' }).nth(1).waitFor({ state: 'attached' });

  enter(`bind mouse1 mouse2 mouse3 ${KEYS.map(([name]) => name).join(' ')}`);
  await see(page, '#bound-keys', 'ALT');
  for (const button of ['left', 'right', 'middle']) await page.mouse.click(280, 120, { button });
  for (const [, key] of KEYS) await page.keyboard.press(key);
  await see(page, '#log li', /pressed right$/);
  const pressed = (await page.locator('#log li').filter({ hasText: 'pressed' }).allTextContents()).map((line) => line.split('pressed ')[1]);
  assert.deepEqual(pressed, ['mouse1', 'mouse2', 'mouse3', ...KEYS.map(([name]) => name)]);
};
