// The browser's half of benches/browser.rs: node browser/benchmarks/run.js NAME [LINK ADDRESS]. It prints one line of JSON.
import { buildSync } from 'esbuild';
import { reachState, withBrowser, withPage } from '../chromium.js';
import { drawNothing, joinAt, see, transportOf } from '../steps.js';
import { whipcord } from '../whipcord.js';
import { drags, library } from './editor.js';
import { relay } from './relay.js';

const TRANSPORTS = ['webtransport', 'websocket'];
const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];

/** Calls `measure` in a browser that has joined with the npm package's client, which is `window.client`, and draws nothing. */
const withClient = (url, transport, measure) => withPage({ bypassCSP: true }, async (page) => {
  const [bundle] = buildSync({ entryPoints: ['../../bindings/npm/src/index.ts'], bundle: true, globalName: 'Whipcord', write: false, logLevel: 'error' }).outputFiles;
  await page.goto(`${url}connect.json`);
  await page.addScriptTag({ content: bundle.text });
  await page.evaluate(async (options) => {
    window.client = await window.Whipcord.connect(options);
  }, { url, transport, name: 'Browser', wasm: 'client.wasm' });
  return page.evaluate(measure);
});

/** Opens the demo in a new browser. */
const visit = (url) => withBrowser([], async (browser) => {
  const page = await browser.newPage({ viewport: { width: 800, height: 450 } });
  await page.addInitScript(() => {
    window.reached = {};
    new window.MutationObserver(() => (window.reached[document.body.dataset.state] ??= performance.now()))
      .observe(document, { subtree: true, attributeFilter: ['data-state'] });
  });
  await page.goto(url);
  await reachState(page, 'playing');
  const figures = await page.evaluate(() => {
    const loaded = ['navigation', 'resource'].flatMap((type) => performance.getEntriesByType(type));
    const counted = loaded.filter(({ name }) => !/\/(files\/|scripts-.*wasm)/.test(name));
    return { ms: window.reached.playing, bytes: counted.reduce((sum, { transferSize }) => sum + transferSize, 0) };
  });
  return { ...figures, transport: await transportOf(page) };
});

/** Runs in the page. It reads each frame's JSON. */
function countFramesToTheSwing() {
  const { parse } = JSON;
  let frames = null;
  window.counts = [];
  window.addEventListener('mousedown', () => (frames = 0), true);
  JSON.parse = (...args) => {
    const value = parse(...args);
    if (frames === null || !value?.world) return value;
    frames++;
    if (value.world.figures.some(({ tracks }) => tracks.some(({ name }) => name === 'crack'))) {
      window.counts.push(frames);
      frames = null;
    }
    return value;
  };
}

const benchmarks = {
  drags,
  library,
  async load() {
    const url = await relay(await whipcord('demo', '--bind', '127.0.0.1').link);
    const results = {};
    for (const transport of TRANSPORTS) {
      const visits = [];
      for (let round = 0; round < 5; round++) visits.push(await visit(`${url}?name=Ada&transport=${transport}`));
      results[visits[0].transport] = { seconds: median(visits.map(({ ms }) => ms / 1000)), bytes: Math.max(...visits.map(({ bytes }) => bytes)) };
    }
    return results;
  },

  /** The most draw calls in a round of the ranch, with eight herders and sixty cattle. */
  draws: () => withPage({ viewport: { width: 1280, height: 480 } }, async (page) => {
    const link = await whipcord('demo', '--bind', '127.0.0.1').link;
    await joinAt(page, `${link}?name=Ada`);
    for (let bot = 1; bot < 8; bot++) whipcord('join', new URL(link).host, '--name', `Bot ${bot}`);
    await page.waitForSelector('body[data-players="8"]');
    await page.keyboard.press('2');
    await see(page, '.widget.bar', '0 / 60');
    await page.keyboard.press('i');
    await see(page, '#draw-calls', /\d/);
    let most = 0;
    for (let sample = 0; sample < 15; sample++) {
      await page.mouse.click(500, 300);
      await page.waitForTimeout(1000);
      most = Math.max(most, Number(await page.textContent('#draw-calls')));
    }
    return most;
  }),

  /** For each press of the ranch's whip button, how many frames begin before one shows the swing, that one included. */
  crack: () => withPage({ viewport: { width: 480, height: 360 } }, async (page) => {
    await page.addInitScript(drawNothing);
      await page.addInitScript(countFramesToTheSwing);
    await joinAt(page, `${await relay(await whipcord('demo', '--bind', '127.0.0.1').link, 200)}?name=Ada`);
    await see(page, '#bound-keys', 'whip');
    for (let press = 0; press < 40; press++) {
      // The pauses differ, so that the presses fall at all times between two frames.
      await page.waitForTimeout(1700 + press);
      await page.mouse.click(20, 180);
      await page.waitForFunction((count) => window.counts.length > count, press);
    }
    return page.evaluate(() => window.counts);
  }),

  pose: (link) => withClient(link, undefined, async () => {
    const times = [];
    for (let frame = 0; frame < 420; frame++) {
      await new Promise(window.requestAnimationFrame);
      const started = performance.now();
      const whips = window.client.frame().world.figures.filter(({ cord }) => cord.length > 0).length;
      if (frame >= 120) times.push({ pose: window.client.poseMs, whole: performance.now() - started, whips });
    }
    return times;
  }),

  /** Each client gives the Unix times at which it believes that the first player's animation began. */
  async clock(link, address) {
    const native = whipcord('join', address, '--name', 'Native', '--json');
    await native.expect(/"frame"/);
    const [url, results] = [await relay(link), {}];
    for (const transport of TRANSPORTS) {
      const browser = await withClient(url, transport, async () => {
        const starts = [];
        for (let sample = 0; sample < 100; sample++) {
          await new Promise((resolve) => setTimeout(resolve, 100));
          const now = (performance.timeOrigin + performance.now()) / 1000;
          starts.push(now - window.client.frame().world.figures.find(({ name }) => name === 'Native').tracks[0].time);
        }
        return starts.slice(50);
      });
      const frames = native.lines.filter((line) => line.includes('"frame"')).slice(-50).map((line) => JSON.parse(line));
      const start = median(frames.map(({ wallTime, players }) => wallTime - players.find(({ nickname }) => nickname === 'Native').animation.time));
      results[transport] = browser.map((believed) => believed - start);
    }
    return results;
  },
};

const [name, ...rest] = process.argv.slice(2);
process.stdout.write(`${JSON.stringify(await benchmarks[name](...rest))}\n`, () => process.exit());
