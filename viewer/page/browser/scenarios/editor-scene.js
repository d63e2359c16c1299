// Builds a scene with a textured crate, a pinned chain and a flag, and finds all three in a player's view.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import upng from 'upng-js';
import { reachState } from '../chromium.js';
import {
  assertNoError, centreOf, distance, dotOf, dragFrom, drop, exportAs, findAxis, idle, named, observe, openEditor, pointsOf, press, projectIn, type, worldOf,
} from '../editor.js';
import { eventually, joinAt, pixels } from '../steps.js';
import { serveWeb } from '../whipcord.js';

const isMagenta = (pixel) => pixel >> 16 > 90 && (pixel & 255) > 90 && ((pixel >> 8) & 255) < 40;

async function assertHasScene(player, { objects, ropes }) {
  const world = await eventually('the three things', async () => {
    const world = await worldOf(player);
    return world.props.length === 2 && world.ropes.length === 1 && world.cloths.length === 1 && world;
  });
  const crate = world.props.find(({ model }) => model === 'shape:box');
  assert.deepEqual(crate.position, objects.Crate.position);
  assert.match(crate.material.images[0].path, /textures\/planks\.png$/);
  assert.deepEqual(crate.material.tiling, [2, 1]);
  assert.equal(world.ropes[0].kind, 'Chain');
  assert.ok(distance(world.ropes[0].cord, ropes.Chain.from) < 0.001);
  assert.equal(world.props.find(({ id }) => id === world.cloths[0].id).model, 'shape:sheet');
  // The flag is 1.4 m wide and pinned by its left edge, so only the wind can carry it a metre along +y.
  const flies = async () => pointsOf((await worldOf(player)).cloths[0].points).some(([, y]) => y > objects.Flag.position[1] + 1);
  await eventually('the flag flying', flies);
}

export default async (page, scratch, newProfile) => {
  const [folder, picture] = [join(scratch, 'project'), join(scratch, 'planks.png')];
  writeFileSync(picture, Buffer.from(upng.encode([new Uint32Array(64 * 64).fill(0xffff00ff).buffer], 64, 64, 0)));
  await openEditor(page, folder);

  await press(page, 'Add a box');
  await type(page, 'Name', 'Crate');
  for (const [axis, metres] of [['x', 0], ['y', 6]]) await type(page, `Position ${axis}`, metres);
  await press(page, 'Top');
  await page.keyboard.press('f');
  await page.keyboard.press('Escape');
  await idle(page);
  const middle = await centreOf(page.locator('canvas'));
  await page.mouse.click(middle[0] - 15, middle[1] + 15);
  await named(page, 'Crate', 'option').and(page.locator('[aria-selected=true]')).waitFor();
  await press(page, 'Snap', 'checkbox');
  await dragFrom(page, await findAxis(page, middle, 'X', [1, 0]), 47, 9);
  const [x, y, z] = projectIn(folder).objects.Crate.position;
  assert.ok(x > 0 && Number.isInteger(Number((10 * x).toFixed(6))) && y === 6 && z === 0, `${[x, y, z]}`);
  await drop(page, picture);
  await type(page, 'Tiling across', 2);

  await page.keyboard.press('1');
  await press(page, 'Add a pinned chain');
  await press(page, 'Front');
  await page.keyboard.press('f');
  await idle(page);
  await dragFrom(page, await dotOf(page, 'Chain, first end'), 0, -25);
  assert.ok(projectIn(folder).ropes.Chain.from[2] > 2.25);
  await press(page, 'Add a flag');
  await page.keyboard.press('2');
  await type(page, 'Wind y', 9);
  await assertNoError(page);

  const project = projectIn(folder);
  const server = serveWeb(await exportAs(page, folder, 'Lua'));
  const [tried] = await Promise.all([page.context().waitForEvent('page'), named(page, 'Try it').click()]);
  await tried.waitForURL(/name=Player/, { waitUntil: 'commit' });
  await page.close();
  await tried.setViewportSize({ width: 400, height: 260 });
  await reachState(tried, 'playing');
  await assertHasScene(tried, project);
  await tried.close();

  const player = await newProfile();
  await observe(player);
  await joinAt(player, `${await server.link}?name=Ada`);
  await assertHasScene(player, project);
  await eventually("the crate's picture", async () => {
    await dragFrom(player, [280, 100], 120, 0, true);
    await player.mouse.up();
    return (await pixels(player)).filter(isMagenta).length > 50;
  });
};
