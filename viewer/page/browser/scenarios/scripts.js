// A client script binds V to the camera, and X to an error.
import assert from 'node:assert/strict';
import { differing, play, see, stillPixels } from '../steps.js';

export default async (page, address) => {
  await play(page, address);
  await see(page, '#bound-keys', 'V');
  const before = await stillPixels(page);
  await page.keyboard.press('v');
  await see(page, '#notifications', 'from behind');
  await page.waitForSelector('body[data-camera=script]');
  assert.ok(differing(before, await stillPixels(page)) > before.length / 4);
  await page.keyboard.press('Shift+V');
  await page.waitForSelector('body[data-camera=orbit]');

  await page.keyboard.press('x');
  await see(page, '#log .Error', /^client\[keys\].*no such trick/);
  await see(page, '#error-count', /\d/);
};
