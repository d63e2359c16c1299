// The browser's half of benches/browser.rs: node browser/benchmarks/run.js NAME [LINK ADDRESS]. It prints one line of JSON.
import { buildSync } from 'esbuild';
import { reachState, withBrowser, withPage } from '../chromium.js';
import { transportOf } from '../steps.js';
import { whipcord } from '../whipcord.js';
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

const benchmarks = {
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
