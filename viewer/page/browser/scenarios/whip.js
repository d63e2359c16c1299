// A second player stands still, and only the lash moves.
import { differing, enter, eventually, pixels, play, see, stillPixels } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page, address) => {
  await play(page, address);
  whipcord('join', address, '--name', 'Bo');
  await page.waitForSelector('body[data-players="2"]');
  await see(page, '#labels .name', 'Bo');
  await page.keyboard.press('i');
  await see(page, '#players .track', /layer nod\s*40 %/);
  const paused = await stillPixels(page);

  enter('resume');
  await eventually('a lash that has moved', async () => differing(paused, await pixels(page)) > 150);
  await see(page, '#players .track', /animation sweep\s*1\.\d\d s/);
  await see(page, '#players .held', 'whip (track)');
  await see(page, '#labels .effect', 'crak');
  await see(page, '#log li', /crak.*did you mean crack/);

  enter('pause');
  for (const overlay of ['skeletons', 'capsules', 'trails']) {
    const before = await stillPixels(page);
    await page.check(`#show-${overlay}`);
    await eventually(`the ${overlay}`, async () => differing(before, await pixels(page)) > 3);
  }
};
