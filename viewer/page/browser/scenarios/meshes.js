// Streamed models: a magenta .glb, a .gltf whose cyan texture and points are files beside it, and some that can't be shown.
import assert from 'node:assert/strict';
import { area, enter, eventually, play, see } from '../steps.js';

const [MAGENTA, CYAN] = [0xff00ff, 0x00ffff];

export default async (page, address) => {
  await play(page, address);
  assert.deepEqual([await area(page, MAGENTA), await area(page, CYAN)], [0, 0]);
  enter('start models');
  await eventually('the .glb', async () => (await area(page, MAGENTA)) > 500);
  await eventually('the .gltf', async () => (await area(page, CYAN)) > 500);

  for (const name of ['missing', 'broken', 'remote', 'climbing']) await see(page, '#labels .marker', `${name}.cgf`);
  for (const name of ['remote', 'climbing']) await see(page, '#log li', new RegExp(`${name}.gltf is shown as a marker.*outside its resource`));
  assert.equal(await page.locator('#labels .marker').count(), 4);

  enter('remove');
  await eventually('a destroyed prop gone', async () => (await area(page, MAGENTA)) === 0);
  assert.ok((await area(page, CYAN)) > 500);
};
