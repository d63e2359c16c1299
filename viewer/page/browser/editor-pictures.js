// Takes the pictures of docs/studio.md: node browser/editor-pictures.js FOLDER [WIDTH HEIGHT]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import upng from 'upng-js';
import { withPage } from './chromium.js';
import { callTool, choose, dismiss, drop, idle, openEditor, press, type } from './editor.js';
import { shrink } from './png.js';

const [out, width = 1280, height = 720] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'whipcord-pictures-'));
const call = (tool, given) => callTool(join(scratch, 'project'), tool, given);

/** Four planks with a dark frame. */
function planks() {
  const colour = (x, y) => (Math.min(x, y, 127 - x, 127 - y) < 9 ? 0xff2b4a6e : y % 28 < 2 ? 0xff1e3450 : 0xff4f86b8 - 0x030507 * ((7 * (y >> 1) + (x >> 5)) % 5));
  return Buffer.from(upng.encode([Uint32Array.from({ length: 128 * 128 }, (_, pixel) => colour(pixel % 128, pixel >> 7)).buffer], 128, 128, 0));
}

await withPage({}, async (page) => {
  const take = async (name, seconds) => {
    await dismiss(page);
    await page.waitForTimeout(1000 * seconds);
    writeFileSync(join(out, `studio-${name}.png`), shrink(await page.screenshot()));
  };
  await openEditor(page, join(scratch, 'project'), { width: Number(width), height: Number(height) });
  const key = (time, RightArm, elbow, Spine) => ({ time, pose: { RightArm, RightForeArm: [0, 0, elbow], Spine } });
  await call('scene', { with: { character: { holds: { kind: 'whip', grip: { pitch: 45 } } }, target: { position: [0, 2.4, 0] } } });
  await call('patch', { with: { blend: 'smooth', keys: [key(0, [20, 0, 0], 20, [0, 0, 0]), key(0.4, [90, -10, 0], 35, [4, 0, -8]), key(0.75, [135, -15, 0], 35, [8, 0, -15]), key(1, [55, 0, 0], 10, [-10, 0, 10]), key(1.75, [45, 0, 0], 15, [-4, 0, 4])] } });
  const { check } = await call('lash', { crackAt: [0, 2.4, 1.3] });
  await call('patch', { with: { events: [{ time: check.crack, kind: 'sound', name: 'crack' }] } });
  await page.getByLabel('Events at').waitFor();
  await page.keyboard.press('5');
  await page.keyboard.press('f');
  await type(page, 'Time', 0.94);
  await press(page, 'RightForeArm', 'option');
  await take('bones', 1);

  await page.keyboard.press('1');
  await type(page, 'Time', 0);
  await call('scene', { with: { target: null, sky: { wind: [-3, 6, 0] }, objects: {
    Pole: { model: 'shape:cylinder', position: [-2, 1.2, 0], scale: [0.08, 0.08, 2.8], color: '#6b4a2b' },
    Beam: { model: 'shape:box', position: [-2, 0.5, 2.7], scale: [0.08, 1.5, 0.08], color: '#6b4a2b' },
    Flag: { model: 'shape:sheet', position: [-2, 1.9, 1.8], rotation: [0, 0, 90], scale: [1.4, 1, 0.9], color: '#c0392b', cloth: { pin: 'left' } },
    Crate: { model: 'shape:box', position: [-0.6, 2, 0], scale: [0.8, 0.8, 0.8], physics: 'rigid' },
  }, ropes: { Chain: { kind: 'chain', length: 1.7, from: [-2, -0.2, 2.7], to: [-2, 0.8, 2.7] } } } });
  await press(page, 'Crate', 'option');
  writeFileSync(join(scratch, 'planks.png'), planks());
  await drop(page, join(scratch, 'planks.png'));
  await page.keyboard.press('1');
  await press(page, 'Content', 'tab');
  await take('scene', 5);

  await call('scene', { with: { character: { holds: null }, sky: null, objects: null, ropes: null } });
  await drop(page, resolve('../../examples/showcase/resources/watch/stream/guard.gltf'));
  await choose(page, 'Play on', 'guard.gltf');
  await press(page, 'Timeline', 'tab');
  await press(page, 'Wave', 'option');
  await type(page, 'Time', 0.5);
  await page.keyboard.press('f');
  await idle(page);
  await take('clips', 1);
});
rmSync(scratch, { recursive: true });
process.exit();
