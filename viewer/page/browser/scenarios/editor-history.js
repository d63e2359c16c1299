// Undoes fifty edits, shares the project with another tab and the command line, and kills the editor in the middle of a drag.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { animationIn, callTool, centreOf, dotOf, dragFrom, idle, named, openEditor, press, projectIn, type, visit } from '../editor.js';
import { eventually, see } from '../steps.js';
import { whipcord } from '../whipcord.js';

const FILES = {
  'whipcord-studio.json': '\uFEFF// My scene.\r\n{ "version": 1, "animation": "mine/nod.json", }\r\n',
  'mine/nod.json': '{ keys: [{ time: 0, pose: {} }, /* down */ { time: 1.0, pose: { Head: [-20.0, 0, 0] } }], loop: false }',
};

export const expectedError = /ERR_CONNECTION_REFUSED|WebSocket/;

export default async (page, folder, newProfile) => {
  mkdirSync(join(folder, 'mine'));
  Object.entries(FILES).forEach(([path, text]) => writeFileSync(join(folder, path), text));
  const texts = () => Object.keys(FILES).map((path) => readFileSync(join(folder, path), 'utf8'));
  const call = (tool, given) => callTool(folder, tool, given);
  const editor = await openEditor(page, folder, { width: 860, height: 520 });

  await press(page, 'Add a box');
  await named(page, 'Position x', 'textbox').click();
  // These don't wait for one another.
  for (let step = 0; step < 20; step++) await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await idle(page);
  assert.equal(projectIn(folder).objects.Box.position[0], -1.6);
  await dragFrom(page, await centreOf(named(page, 'Scale z', 'textbox')), -40, 0);
  assert.equal(projectIn(folder).objects.Box.scale[2], 0.8);
  await page.keyboard.press('Shift+D');
  await page.keyboard.press('x');
  await page.keyboard.press('5');
  for (let key = 0; key < 20; key++) for (const name of ['ArrowRight', 'i']) await page.keyboard.press(name);
  await idle(page);
  await dragFrom(page, await dotOf(page, 'LeftFoot'), 10, -20);
  await press(page, 'Mirror');
  await dragFrom(page, await centreOf(named(page, 'All keys at 1 s')), 60, 0);
  assert.ok(animationIn(folder).keys.at(-1).time > 1.1);
  await page.keyboard.press('Control+c');
  await type(page, 'Time', 1.9);
  await page.keyboard.press('Control+v');
  await idle(page);
  assert.equal(animationIn(folder).keys.length, 23);
  await page.keyboard.press('Delete');
  await press(page, 'Loop', 'checkbox');
  assert.equal((await call('history')).done, 50);

  const edited = texts();
  for (let step = 0; step < 50; step++) await page.keyboard.press('Control+z');
  await idle(page);
  assert.deepEqual(texts(), Object.values(FILES));
  await press(page, 'History', 'tab');
  await page.getByRole('option', { name: 'Loop the animation' }).click();
  await eventually('every step redone', async () => (await call('history')).done === 50);
  assert.deepEqual(texts(), edited);

  // Another program's change shows at once, can be seen in a picture, and can be undone here.
  await call('scene', { with: { objects: { '<b>Ball': { model: 'shape:sphere' } } } });
  await named(page, '<b>Ball', 'option').waitFor();
  await see(page, '[aria-label=History] small', 'command line');
  const picture = await call('picture', { view: 'front', time: 0.25 });
  assert.deepEqual([picture.width, picture.time], [Math.round((await page.locator('canvas').boundingBox()).width), 0.25]);
  await page.keyboard.press('Control+z');
  await named(page, '<b>Ball', 'option').waitFor({ state: 'detached' });

  // A second tab adds a chain while the first is dragging, and both changes stay.
  const other = await newProfile();
  await visit(other, await editor.url, { width: 860, height: 420 });
  await dragFrom(page, await dotOf(page, 'RightHand'), -15, -25, true);
  await press(other, 'Add a pinned chain');
  await named(page, 'Chain', 'option').waitFor();
  await other.close();
  await page.mouse.up();
  await idle(page);
  assert.ok(projectIn(folder).ropes.Chain && animationIn(folder).keys.find(({ time }) => time === 0.25).pose.RightForeArm);

  const saved = texts();
  await dragFrom(page, await dotOf(page, 'LeftHand'), 15, -25, true);
  editor.signal('SIGKILL');
  await editor.code;
  await page.mouse.up();
  await see(page, '.refusal', 'whipcord has stopped');
  assert.deepEqual(texts(), saved);
  await visit(page, await whipcord('studio', 'open', folder, '--no-open').url, { width: 860, height: 520 });
  await named(page, 'Chain', 'option').waitFor();
  for (let step = 0; step < 2; step++) await page.keyboard.press('Control+z');
  await idle(page);
  assert.deepEqual(texts(), edited);

  writeFileSync(join(folder, 'mine/nod.json'), '{ "keys": [');
  await see(page, '.messages .error', 'nod.json:1:');
  writeFileSync(join(folder, 'whipcord-studio.json'), '{ "version": 2 }');
  await see(page, '.refusal', 'newer than this Whipcord');
  assert.deepEqual(texts(), ['{ "version": 2 }', '{ "keys": [']);
};
