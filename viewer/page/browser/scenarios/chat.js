// A player called Server opens the chat while walking, and then the server fills it with lines in dark colours.
import assert from 'node:assert/strict';
import { drawFrames, enter, play, say, see } from '../steps.js';

/** WCAG's relative luminance, of channels from 0 to 255. */
const luminance = (channels) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
  const value = channels[index] / 255;
  return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
}, 0);

export default async (page, address) => {
  await play(page, address, '--name', 'Server');
  // A key that goes down again without having come up is a repeat.
  for (const key of ['w', 'Enter', 'w', 'w', 'Enter', 'o', 'o']) await page.keyboard.down(key);
  assert.equal(await page.inputValue('#chat-input'), 'oo');
  for (const key of ['w', 'Enter', 'o']) await page.keyboard.up(key);
  await page.keyboard.press('Enter');
  await see(page, '#chat-lines li:not(.server)', /^Server \(player\)oo$/);

  enter('fill');
  await see(page, '#chat-lines li.server', 'line 39');
  const styles = await page.locator('#chat-lines li').evaluateAll((lines) => lines.map((line) => {
    const [{ color, backgroundColor }, author] = [line, line.firstChild].map((element) => window.getComputedStyle(element));
    return [color, backgroundColor, author.backgroundColor].map((css) => css.match(/[\d.]+/g).map(Number));
  }));
  assert.notDeepEqual(styles[0][2], styles[1][2]);
  for (const [color, [red, green, blue, alpha]] of styles) {
    const overWhite = [red, green, blue].map((channel) => alpha * channel + (1 - alpha) * 255);
    assert.ok((luminance(color) + 0.05) / (luminance(overWhite) + 0.05) >= 4.5, `${color}`);
  }
  const [navy, yellow] = [styles[2][0], styles[4][0]];
  assert.ok(navy[2] > navy[0]);
  assert.deepEqual(yellow, [255, 255, 0]);

  const showsTheEnd = async () => {
    await drawFrames(page, 3);
    const [list, last] = await Promise.all(['#chat-lines', '#chat-lines li:last-child'].map((selector) => page.locator(selector).boundingBox()));
    return last.y + last.height <= list.y + list.height + 1;
  };
  for (const [width, height] of [[300, 260], [560, 360]]) {
    await page.setViewportSize({ width, height });
    assert.ok(await showsTheEnd(), `at ${width} px`);
  }
  await page.keyboard.press('Enter');
  await page.locator('#chat-lines').evaluate((list) => (list.scrollTop = 0));
  await drawFrames(page, 2);
  enter('fill');
  await page.locator('#chat-lines li').nth(80).waitFor({ state: 'attached' });
  assert.ok(!(await showsTheEnd()), 'a reader is left where they are');
  await page.keyboard.press('Escape');
  assert.ok(await showsTheEnd(), 'once the chat is closed');
  await say(page, 'still here');
  await see(page, '#chat-lines li', 'still here');
  assert.ok(await showsTheEnd());
};
