// A resource's HTML, laid out as Vite builds it, talks to its script. It can't reach the page, the key or another view.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { eventually, joinAt, see } from '../steps.js';
import { serveWeb } from '../whipcord.js';

export const expectedError = /Content Security Policy|Unsafe attempt to initiate navigation|Blocked opening/;

const client = (page) => `const { Web } = kcds.ui;
  const view = Web.open('kcds://resources/${page}', { width: 200, height: 100, focus: true });
  Web.on(view, 'said', (payload) => console.log('said', JSON.stringify(payload)));
  Web.emit(view, 'price', { coins: 3 });`;

/** Runs in the view. Each attempt gives something true if it gets through. */
async function tryEverything() {
  const attempts = {
    page: () => window.parent.document,
    key: () => window.parent.localStorage,
    storage: () => window.localStorage,
    cookies: () => typeof document.cookie,
    database: () => window.indexedDB.open('any'),
    cache: () => window.caches.keys(),
    server: () => fetch(window.location.href, { mode: 'no-cors' }),
    otherView: () => window.parent.frames.length > 0,
    popup: () => window.open('about:blank'),
    navigation: () => (window.top.location.href = 'about:blank'),
    itself: () => document.body,
  };
  const reached = [];
  for (const [name, attempt] of Object.entries(attempts)) {
    if (await Promise.resolve().then(attempt).catch(() => false)) reached.push(name);
  }
  window.parent.postMessage(['said', '"forged"'], '*');
  window.sendToGame('said', JSON.stringify({ reached }));
}

const manifest = (name) => JSON.stringify({ name, kcds: { edition: 2, clientScripts: ['client.js'], files: ['ui/**'] } });
const FILES = {
  'shop/package.json': manifest('shop'),
  'shop/client.js': client('shop/ui/index.html'),
  'shop/ui/index.html': `<!doctype html><script type="module" crossorigin src="/assets/index-a1.js"></script>
    <link rel="stylesheet" crossorigin href="/assets/index-b2.css"><button>Buy</button><a href="#/more">More</a>`,
  'shop/ui/assets/index-b2.css': 'button { width: 77px }',
  'shop/ui/assets/later-c3.js': 'export const word = "loaded";',
  'shop/ui/assets/dot-d4.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"/>',
  'shop/ui/assets/index-a1.js': `addEventListener('price', async ({ detail }) => {
      const [{ word }, image] = [await import('./later-c3.js'), Object.assign(new Image(), { src: '/assets/dot-d4.svg' })];
      await image.decode();
      sendToGame('said', JSON.stringify([detail.coins, word, image.width, document.querySelector('button').offsetWidth]));
    });
    onhashchange = () => {
      history.replaceState(null, '', '#/moved');
      const request = new XMLHttpRequest();
      request.open('GET', 'assets/later-c3.js');
      request.onload = () => sendToGame('said', JSON.stringify([location.hash, request.responseText.length]));
      request.send();
    };
    document.querySelector('button').onclick = () => sendToGame('said', '"bought"');`,
  'other/package.json': manifest('other'),
  'other/client.js': client('other/ui/index.html'),
  'other/ui/index.html': `<body><script>addEventListener('price', ${tryEverything})</script>`,
};

export default async (page, folder) => {
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(`${folder}/resources/${path}`), { recursive: true });
    writeFileSync(`${folder}/resources/${path}`, text);
  }
  const server = serveWeb(folder);
  await joinAt(page, `${await server.link}?name=Ada`);
  await see(page, '#log li', 'said [3,"loaded",5,77]');
  await see(page, '#log li', 'reached');
  assert.match(await page.textContent('#log'), /\{"reached":\["itself"\]\}/);

  server.enter('stop other');
  await eventually('one view', () => page.frames().length === 2);
  await page.frames()[1].click('a');
  await see(page, '#log li', 'said ["#/moved",29]');
  await page.mouse.click(30, 180);
  await page.frames()[1].waitForFunction(() => document.hasFocus());
  await page.frames()[1].click('button');
  await see(page, '#log li', 'said "bought"');
  assert.doesNotMatch(await page.textContent('#log'), /forged/);
  server.enter('stop shop');
  await eventually('no view', () => page.frames().length === 1);
};
