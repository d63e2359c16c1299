// Takes the README's picture of the ranch: node browser/picture.js OUT.png
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withPage } from './chromium.js';
import { shrink } from './png.js';
import { drawFrames, joinAt, see } from './steps.js';
import { serveWeb, whipcord } from './whipcord.js';

/** Drawing in software is too slow to catch a crack, so this command holds everyone in the middle of one. */
const POSE = `kcds.core.Commands.register('pose', {}, () => {
  const places = [[-3, -4.5, -12, 0.35], [1.5, -3, 25, 0.37], [-7.5, -1.5, -50, 0.33], [7.5, 0, 45, 0.27]];
  kcds.players.Player.all().forEach((player, index) => {
    const [x, y, heading, time] = places[index];
    player.spawn({ x, y, z: 0 }, { z: heading });
    player.playAnimation('crack', { upperBody: true, time, speed: 0 });
  });
});`;

const folder = mkdtempSync(join(tmpdir(), 'whipcord-picture-'));
cpSync(new URL('../../../examples/ranch', import.meta.url), folder, { recursive: true });
mkdirSync(join(folder, 'resources/pose'));
writeFileSync(join(folder, 'resources/pose/package.json'), '{ "name": "pose", "kcds": { "edition": 2, "serverScripts": ["server.js"] } }');
writeFileSync(join(folder, 'resources/pose/server.js'), POSE);

await withPage({ viewport: { width: 1200, height: 632 }, deviceScaleFactor: 1.25 }, async (page) => {
  const server = serveWeb(folder);
  await joinAt(page, `${await server.link}?name=You`);
  for (const name of ['Ada', 'Bo', 'Cy']) whipcord('join', await server.address, '--name', name);
  await page.waitForSelector('body[data-players="4"]');
  await page.locator('.menu button', { hasText: 'big herd' }).click();
  await see(page, '.widget.countdown', 'Time left');
  // Each crack drives the cattle on, and each step follows them.
  for (let crack = 0; crack < 6; crack++) {
    await page.mouse.down();
    await page.mouse.up();
    await page.keyboard.press('w', { delay: 1800 });
    await page.waitForTimeout(1000);
  }
  server.enter('pose');
  await page.waitForTimeout(1500);
  await drawFrames(page, 3);
  writeFileSync(process.argv[2], shrink(await page.screenshot()));
  server.enter('quit');
  await server.code;
});
rmSync(folder, { recursive: true });
process.exit();
