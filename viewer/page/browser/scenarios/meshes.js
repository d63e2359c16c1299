// Streamed models: a magenta .glb, a .gltf whose cyan texture and points are files beside it, and some that can't be shown.
import assert from 'node:assert/strict';
import { area, enter, eventually, play, see } from '../steps.js';

const [MAGENTA, CYAN] = [0xff00ff, 0x00ffff];
export const expectedError = /Couldn't load texture|404/;

export default async (page, address) => {
  await play(page, address);
  assert.deepEqual([await area(page, MAGENTA), await area(page, CYAN)], [0, 0]);
  enter('start models');
  await eventually('the .glb', async () => (await area(page, MAGENTA)) > 500);
  await eventually('the .gltf', async () => (await area(page, CYAN)) > 500);

  const reasons = { broken: '', remote: 'outside its resource', climbing: 'outside its resource', huge: 'million numbers', endless: 'not a tree' };
  for (const [name, reason] of Object.entries(reasons)) await see(page, '#log li', new RegExp(`${name}.gl(tf|b) is shown as a marker.*${reason}`));
  for (const name of ['missing', ...Object.keys(reasons)]) await see(page, '#labels .marker', `${name}.cgf`);
  assert.equal(await page.locator('#labels .marker').count(), 6);

  for (const image of ['stained.png', 'absent.png']) await see(page, '#log .Warn', `is drawn without a texture: its image ${image}`);

  enter('remove');
  await eventually('a destroyed prop gone', async () => (await area(page, MAGENTA)) === 0);
  assert.ok((await area(page, CYAN)) > 500);
};
