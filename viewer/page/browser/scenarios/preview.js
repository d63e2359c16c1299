// Scrubs an animation, and saves its file: changed, broken, and mended. Then its prop's file changes.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { reachState } from '../chromium.js';
import { differing, drawFrames, eventually, see, stillPixels, watchFor } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page, file) => {
  const original = readFileSync(file, 'utf8');
  const prop = `${file}.prop`;
  const hold = (pitch) => writeFileSync(prop, JSON.stringify({ kind: 'whip', grip: { pitch } }));
  hold(0);
  await page.goto(await whipcord('studio', 'preview', file, '--prop', prop, '--no-open').url);
  await reachState(page, 'playing');
  await page.keyboard.press('i');
  const seek = async (time) => {
    await page.locator('#scrub').evaluate((scrub, time) => {
      scrub.value = time;
      scrub.dispatchEvent(new window.Event('input'));
    }, time);
    await see(page, '#clock', new RegExp(`^${time.toFixed(3)} / 40.000 s$`));
  };
  const tip = async () => (await page.textContent('#players .held')).split('tip ')[1].split(', ').map(Number);
  const tipReaches = (wanted) => eventually(`the tip at ${wanted}`, async () => (await tip()).every((metres, axis) => Math.abs(metres - wanted[axis]) < 0.011));

  // The shoulder is 1.46 m up; the arm is 0.63 m long, the handle 0.45 m and the lash 1 m. Halfway they point forward.
  await seek(20);
  await tipReaches([0.25, 2.08, 1.46]);
  await see(page, '#pause', 'Play');
  await seek(40);
  await tipReaches([0.25, 0, 3.54]);

  writeFileSync(file, original.replace('180', '90'));
  await tipReaches([0.25, 2.08, 1.46]);
  const good = await stillPixels(page);
  writeFileSync(file, original.replace('keys', 'keyz'));
  await see(page, '#file-error', 'keyz');
  assert.equal(differing(good, await stillPixels(page)), 0);
  writeFileSync(file, `\uFEFF${original}\r\n`);
  await page.waitForSelector('#file-error', { state: 'hidden' });
  await tipReaches([0.25, 0, 3.54]);
  hold(90);
  await tipReaches([0.25, -1.45, 2.09]);

  await seek(0);
  for (const key of '...,') await page.keyboard.press(key);
  await see(page, '#clock', /^0\.033 /);
  await seek(0);
  await watchFor(page, '#labels .effect', 'swish');
  const started = Date.now();
  await page.selectOption('#speed', '0.1');
  await see(page, '#pause', 'Pause');
  await drawFrames(page, 5);
  const time = await eventually('time passing', async () => parseFloat(await page.textContent('#clock')));
  assert.ok(time <= (0.1 * (Date.now() - started)) / 1000 + 0.001, `${time}`);
  await page.waitForFunction(() => window.hasSeen);
};
