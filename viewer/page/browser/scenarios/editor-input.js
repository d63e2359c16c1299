// Types, drags and pastes in the ways that could put a value in the wrong place.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { animationIn, assertNoError, callTool, centreOf, dragFrom, idle, openEditor, press, type } from '../editor.js';

export default async (page, scratch) => {
  const folder = join(scratch, 'project');
  await openEditor(page, folder);
  await callTool(folder, 'patch', { with: { keys: [{ time: 0, pose: { RightArm: [0, 0, 0] } }, { time: 0.5, pose: { RightArm: [40, 0, 0] } }] } });
  await page.getByLabel('All keys at 0.5 s').waitFor();
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key);
    await idle(page);
  };
  const turns = () => animationIn(folder).keys.map(({ time, pose }) => [time, pose.RightArm]);
  const label = (text) => centreOf(page.locator('.ruler span').getByText(text, { exact: true }));
  const box = page.getByLabel('Turn x', { exact: true });
  await keys('5');
  await press(page, 'RightArm', 'option');
  await type(page, 'Time', 0.5);

  await box.fill('100');
  await keys('Tab', '2', 'Tab', '3', 'Enter');
  assert.deepEqual(turns()[1], [0.5, [100, 2, 3]]);

  await dragFrom(page, await centreOf(box), -40, 0, true);
  await page.keyboard.press('Escape');
  await page.mouse.up();
  await idle(page);
  assert.equal(await box.inputValue(), '100');

  await box.focus();
  await keys('ArrowUp');
  assert.equal(turns()[1][1][0], 101);
  await keys('Control+z');
  assert.equal(turns()[1][1][0], 100);

  await box.fill('120');
  await page.mouse.click(...(await label('1.5')));
  await idle(page);
  assert.deepEqual(turns(), [[0, [0, 0, 0]], [0.5, [120, 2, 3]]]);

  await press(page, 'All keys at 0.5 s');
  await keys('Control+c', 'x');
  assert.equal(turns().length, 1);
  await page.mouse.click(...(await label('0.75')));
  await keys('Control+v');
  assert.deepEqual(turns()[1], [0.75, [120, 2, 3]]);
  await assertNoError(page);
};
