// The editor's answer to a drag, and the time until a library of clips can be browsed.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withPage } from '../chromium.js';
import { callTool, dotOf, dragFrom, findAxis, idle, press, startDrop, type, visit } from '../editor.js';
import { drawFrames, drawNothing } from '../steps.js';
import { whipcord } from '../whipcord.js';

const PACK = '../../../shared/gltf/AnimationLibrary_Godot_Standard';
const SIZE = { width: 1280, height: 720 };

/** Runs in the page. It adds up the time that each move of the pointer and the next frame take. */
function timeDrags() {
  const request = window.requestAnimationFrame;
  let spent = null;
  window.answers = [];
  // The panels are updated in microtasks, so each measure ends after several rounds of those.
  const afterPanels = async () => {
    for (let round = 0; round < 8; round++) await null;
    return performance.now();
  };
  let movedAt = 0;
  window.addEventListener('pointermove', () => (movedAt = performance.now()), true);
  window.addEventListener('mousemove', ({ buttons }) => buttons && (spent = (spent ?? 0) + performance.now() - movedAt), true);
  window.requestAnimationFrame = (draw) => request((time) => {
    const started = performance.now();
    draw(time);
    if (spent === null || draw.length > 0) return;
    const before = spent;
    spent = null;
    afterPanels().then((ended) => window.answers.push(before + ended - started));
  });
}

const inEditor = (measure) => withPage({}, async (page) => {
  const scratch = mkdtempSync(join(tmpdir(), 'whipcord-editor-'));
  const editor = whipcord('studio', 'open', join(scratch, 'project'), '--no-open');
  await page.addInitScript(drawNothing);
  await page.addInitScript(timeDrags);
  await visit(page, await editor.url, SIZE);
  const result = await measure(page, scratch, (tool, given) => callTool(join(scratch, 'project'), tool, given));
  editor.signal('SIGTERM');
  await editor.code;
  rmSync(scratch, { recursive: true });
  return result;
});

/** Gives the milliseconds of each answer, for three kinds of drag. */
export const drags = () => inEditor(async (page, _, call) => {
  const joints = Object.keys((await call('joints')).joints);
  const turn = (key, joint, axis) => Math.round(1e4 * Math.sin(key + 3 * joint + axis)) / 1e3;
  const keys = Array.from({ length: 32 }, (_, key) => ({ time: key / 10, pose: Object.fromEntries(joints.map((name, joint) => [name, [0, 1, 2].map((axis) => turn(key, joint, axis))])) }));
  await call('scene', { with: { character: { holds: { kind: 'whip' } } } });
  await call('patch', { with: { keys } });
  await call('lash', { throwAt: 1.5 });
  await page.locator('.baked').waitFor();
  const measure = async ([x, y]) => {
    await dragFrom(page, [x, y], 8, -8, true);
    await page.evaluate(() => (window.answers = []));
    for (let move = 0; move < 200; move++) {
      await page.mouse.move(x + 25 * Math.sin(move / 9), y + 25 * Math.cos(move / 7));
      await drawFrames(page, 1);
    }
    await page.mouse.up();
    await idle(page);
    return page.evaluate(() => window.answers);
  };
  await page.keyboard.press('5');
  await type(page, 'Time', 1.5);
  await press(page, 'RightArm', 'option');
  const ring = await measure(await findAxis(page, await dotOf(page, 'RightArm'), 'E', [0.7, -0.7]));
  const hand = await measure(await dotOf(page, 'RightHand'));
  await page.keyboard.press('2');
  await idle(page);
  return { ring, hand, crack: await measure(await dotOf(page, 'Crack')) };
});

/** Gives the seconds from a drop until its 100 clips are listed, and until the first of them plays. */
export const library = () => inEditor(async (page, scratch) => {
  const gltf = JSON.parse(readFileSync(`${PACK}.gltf`, 'utf8'));
  gltf.animations = Array.from({ length: 100 }, (_, index) => ({ ...gltf.animations[index % gltf.animations.length], name: `Clip_${index}` }));
  const files = [join(scratch, 'pack.gltf'), join(scratch, gltf.buffers[0].uri)];
  writeFileSync(files[0], JSON.stringify(gltf));
  writeFileSync(files[1], readFileSync(`${PACK}.bin`));
  const started = performance.now();
  await startDrop(page, files);
  await page.waitForFunction(() => document.querySelectorAll('[aria-label=Clips] button').length === 100);
  const listed = performance.now();
  await press(page, 'Clip_1', 'option');
  await page.waitForFunction(() => !document.querySelector('.transport .dim').textContent.startsWith('of 0 s'));
  return { listed: (listed - started) / 1000, playing: (performance.now() - started) / 1000 };
});
