// Drops a character pack on the editor, and makes a loop of one of its clips for another model.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { animationIn, assertNoError, choose, distance, drop, named, openEditor, pointsOf, press, projectIn, type, worldOf } from '../editor.js';
import { eventually, see } from '../steps.js';

const PACK = resolve('../../../shared/gltf/AnimationLibrary_Godot_Standard');
const GUARD = resolve('../../examples/showcase/resources/watch/stream/guard.gltf');

export const expectedError = /status of 400/;

export default async (page, scratch) => {
  const folder = join(scratch, 'project');
  await openEditor(page, folder);
  const before = readdirSync(folder, { recursive: true });
  writeFileSync(join(scratch, 'cut.glb'), readFileSync('../../../shared/gltf/Knight.glb').subarray(0, 900_000));
  for (const [file, cause] of [[`${PACK}.gltf`, 'AnimationLibrary_Godot_Standard.bin'], [join(scratch, 'cut.glb'), 'cut.glb: is truncated']]) {
    await drop(page, file);
    await see(page, '.messages .error', cause);
    assert.deepEqual(readdirSync(folder, { recursive: true }), before);
  }

  await drop(page, GUARD);
  await drop(page, `${PACK}.gltf`, `${PACK}.bin`);
  const clips = named(page, 'Clips', 'listbox').getByRole('option');
  assert.equal(await clips.count(), JSON.parse(readFileSync(`${PACK}.gltf`, 'utf8')).animations.length);
  await page.getByLabel('Search the clips').fill('talking idle loop');
  assert.deepEqual(await clips.allTextContents(), ['Idle_Talking_Loop']);

  const joints = async () => pointsOf((await worldOf(page)).figures[0].joints, 7);
  const moves = async () => {
    const first = await joints();
    await eventually('the body moving', async () => (await joints()).some((joint, index) => distance(joint, first[index]) > 0.03));
  };
  await press(page, 'Idle_Talking_Loop', 'option');
  await moves();
  await press(page, 'Import to keys');
  assert.equal(projectIn(folder).animation, 'animations/Idle_Talking_Loop.json');

  await type(page, 'Trim from', 0.2);
  await type(page, 'Trim to', 2.4);
  await press(page, 'Trim');
  const trimmed = animationIn(folder).keys;
  assert.equal(trimmed.at(-1).time, 2.2);
  assert.notDeepEqual(trimmed.at(-1).pose, trimmed[0].pose);
  await press(page, 'Bake a loop');
  const { keys, loop } = animationIn(folder);
  assert.ok(loop && keys.at(-1).time >= 1.2 && keys.at(-1).time <= 2.2);
  assert.deepEqual(keys.at(-1).pose, keys[0].pose);

  await choose(page, 'Play on', 'guard.gltf');
  assert.equal(await page.evaluate(() => window.skinFile), 'stream/models/guard.gltf');
  // The Bones mode leaves the model's own idle clip out, so only the loop can move it.
  await page.keyboard.press('5');
  await page.keyboard.press('Space');
  await moves();

  await drop(page, resolve('../../../shared/gltf/Fox.glb'));
  await press(page, 'Walk', 'option');
  await eventually('the fox', async () => (await page.evaluate(() => window.skinFile)) === 'stream/models/Fox.glb');
  assert.equal(await named(page, 'Import to keys').count(), 0);
  await assertNoError(page);
};
