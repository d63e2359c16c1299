// In the showcase, a hint names the key that cracks the whip, and the key and the hint both do it.
import assert from 'node:assert/strict';
import { reachState } from '../chromium.js';
import { see } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page) => {
  await page.setViewportSize({ width: 320, height: 300 });
  await page.goto(await whipcord('demo', '--showcase', '--open', '--no-open').url);
  await reachState(page, 'playing');
  const hint = page.locator('#hints button').filter({ hasText: /^SPACE crack the whip$/ });
  for (const width of [770, 320]) {
    await page.setViewportSize({ width, height: 300 });
    const box = await hint.boundingBox();
    assert.ok(box.x >= 0 && box.x + box.width <= width && box.y >= 0 && box.y + box.height <= 300, `at ${width} px`);
  }

  // The first row is the player's own. A rope that has become a whip stays one, however slowly the page draws.
  await page.keyboard.press('i');
  await see(page, '#players li:first-child .held', 'whip (physics)');
  for (const crack of [() => page.keyboard.press('Space'), () => hint.dispatchEvent('click')]) {
    await page.keyboard.press('2');
    await see(page, '#players li:first-child .held', 'rope');
    await crack();
    await see(page, '#players li:first-child .held', 'whip');
  }
};
