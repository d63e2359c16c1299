// A client script in JavaScript binds V to the camera, and one in Lua binds X to an error.
import assert from 'node:assert/strict';
import { differing, enter, play, see, stillPixels, watchFor } from '../steps.js';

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
};
