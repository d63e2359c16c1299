// A large file arrives while the player plays.
import { enter, play } from '../steps.js';

export default async (page, address) => {
  await play(page, address);
  const shown = page.waitForFunction(() => /^Downloading .* of 100\.0 MB, 1 file left$/.test(document.querySelector('#download').innerText));
  enter('start large');
  await shown;
  await page.waitForSelector('#download', { state: 'hidden' });
};
