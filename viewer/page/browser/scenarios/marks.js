// A preview on another skeleton, of an animation that has problems and an event. The view pans.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { drag, reachState } from '../chromium.js';
import { differing, eventually, pixels, see, stillPixels } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page, folder) => {
  const file = `${folder}/wag.json`;
  await page.goto(await whipcord('studio', 'preview', file, '--skeleton', `${folder}/dog.json`, '--prop', 'null', '--no-open').url);
  await reachState(page, 'playing');
  assert.equal(await page.innerText('#marks-summary'), '2 problems, 1 event');
  await see(page, '#marks-list .problem', /^throughout.*Head/);
  await see(page, '#marks-list .problem', /^2\.000 s.*Tail ends 60°/);
  await see(page, '#marks-list .event', /^0\.500 ssound <b>woof$/);

  const [bar, mark] = await Promise.all(['#marks-bar', '#marks-bar .event'].map((selector) => page.locator(selector).boundingBox()));
  assert.ok(Math.abs(mark.x + mark.width / 2 - (bar.x + bar.width / 4)) < 1);
  await page.click('#marks-bar .event');
  await see(page, '#clock', /^0\.500 /);

  writeFileSync(file, readFileSync(file, 'utf8').replace('60', '0').replace('Head', 'Hips'));
  await see(page, '#marks-summary', 'no problems, 1 event');
  assert.equal(await page.locator('#marks-bar .problem').count(), 0);

  // A double click takes back a pan, but not a turn.
  const before = await stillPixels(page);
  await page.keyboard.down('Shift');
  await drag(page, 80, -30);
  await page.keyboard.up('Shift');
  await eventually('a view that has moved', async () => differing(before, await pixels(page)) > 1000);
  await page.mouse.dblclick(400, 180);
  await eventually('the first view', async () => differing(before, await pixels(page)) === 0);
};
