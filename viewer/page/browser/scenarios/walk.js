// Walks, runs and chats. The server says where the player is.
import assert from 'node:assert/strict';
import { drag } from '../chromium.js';
import { drawFrames, eventually, play, say, see } from '../steps.js';

export default async (page, address) => {
  await play(page, address, '--name', 'Ada');
  await say(page, 'wasd and hello');
  await see(page, '#chat-lines li', /^Adawasd and hello$/);

  const go = async (keys, report) => {
    for (const key of keys) await page.keyboard.down(key);
    await see(page, '#chat-lines li', report);
    for (const key of keys) await page.keyboard.up(key);
  };
  // The camera starts 24° to the left of the heading, and a pixel turns it 0.006 rad: this looks along +y.
  await drag(page, 70, 0);
  await drawFrames(page, 3);
  await go(['w'], 'going north at 1.4');
  await go(['Shift', 'ArrowRight'], 'going east at 4.5');
  await drag(page, -262, 0);
  await go(['w'], 'going west at 1.4');

  await page.keyboard.press('i');
  await eventually('a stop', async () => (await page.textContent('#players')).includes('0.0 m/s'));
  await see(page, '#ping', /^\d+ ms$/);
  await see(page, '#received', /B\/s$/);
  assert.equal(await page.getAttribute('body', 'data-players'), '1');
  assert.equal(await page.getAttribute('body', 'data-transport'), 'bridge');
};
