// Markup in a nickname, in chat, in the server's name and in a model's is shown as it was written.
import assert from 'node:assert/strict';
import { play, say, see } from '../steps.js';

const MARKUP = '<img src=x onerror=alert(1)>';

export default async (page, address) => {
  await play(page, address, '--name', MARKUP);
  await say(page, MARKUP);
  await page.keyboard.press('i');
  for (const selector of ['#labels .own', '#labels .marker', '#chat-lines b', '#chat-lines span', '#players b', '#title']) {
    await see(page, selector, MARKUP);
  }
  await say(page, `/kick ${MARKUP}`);
  await see(page, '#screen-reason', MARKUP);
  assert.equal(await page.locator('img').count(), 0);
};
