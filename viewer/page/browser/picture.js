// Takes the README's picture of the demo: node browser/picture.js OUT.png
import { writeFileSync } from 'node:fs';
import upng from 'upng-js';
import { drag, reachState, withPage } from './chromium.js';
import { drawFrames, eventually, say } from './steps.js';
import { whipcord } from './whipcord.js';

/** Drawing in software is too slow to catch a crack. So once `waitsForCrack` is set, the page gets only that frame. */
function holdTheCrack() {
  /** Degrees to the right of the middle, as the camera below sees it. */
  const bearing = ({ position: [x, y] }) => (Math.atan2(y + 2.2, 7.2 - x) * 180) / Math.PI + 8;
  const isWanted = ({ own, figures }) => {
    const time = figures.find(({ id }) => id === own).tracks[0]?.time;
    const seen = figures.filter((figure) => Math.abs(bearing(figure)) < 42);
    const walkers = seen.filter(({ speed }) => speed > 0.5);
    const isClear = (walker) => seen.every((other) => other === walker || Math.abs(bearing(other) - bearing(walker)) > (other.id === own ? 7 : 3.5));
    return time > 0.915 && time < 0.935 && walkers.length >= 2 && walkers.every(isClear);
  };
  window.WebSocket = class extends window.WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener('message', (message) => {
        if (!window.waitsForCrack) return;
        const header = new Uint8Array(message.data, 4, new DataView(message.data).getUint32(0, true));
        const isFirst = !window.hasCrack && isWanted(JSON.parse(new window.TextDecoder().decode(header)).world);
        if (isFirst) return void (window.hasCrack = true);
        message.stopImmediatePropagation();
        if (!window.hasCrack) this.send('{"type":"frame"}');
      });
    }
  };
}

/** A palette makes it a third of the size, and a faint dither keeps the sky from banding. */
function shrink(png) {
  const image = upng.decode(png);
  const dither = (pixel) => [-3, 1, 3, -1][((pixel % image.width) % 2) + 2 * (Math.floor(pixel / image.width) % 2)];
  const bytes = new Uint8ClampedArray(upng.toRGBA8(image)[0]).map((byte, index) => (index % 4 === 3 ? byte : byte + dither(index >> 2)));
  return Buffer.from(upng.encode([bytes.buffer], image.width, image.height, 256));
}

await withPage({ viewport: { width: 1200, height: 632 }, deviceScaleFactor: 1.25 }, async (page) => {
  await page.addInitScript(holdTheCrack);
  await page.goto(await whipcord('demo', '--open', '--no-open').url);
  await reachState(page, 'playing');
  await say(page, '/act whip_crack');
  await page.mouse.move(600, 300);
  await page.mouse.wheel(0, -130);
  await drag(page, -215, -20);
  await eventually('the models', () => page.evaluate(() => window.performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.gltf')).length === 3));
  await drawFrames(page, 4);
  await page.evaluate(() => (window.waitsForCrack = true));
  await page.waitForFunction(() => window.hasCrack);
  await drawFrames(page, 2);
  writeFileSync(process.argv[2], shrink(await page.screenshot()));
});
process.exit();
