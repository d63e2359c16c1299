// Two browsers, one on each transport, and a native client share a world, through a reload and a restart of the server.
import assert from 'node:assert/strict';
import { reachState } from '../chromium.js';
import { area, eventually, joinAt, say, see, transportOf } from '../steps.js';
import { identitiesOf, playersSeenBy, serveWeb, whipcord } from '../whipcord.js';

export const expectedError = /ERR_CONNECTION_(REFUSED|RESET|CLOSED)|ERR_EMPTY_RESPONSE|ERR_QUIC|WebSocket connection|WebTransport/;
const SMALL = { width: 400, height: 300 };

async function seeThreeWhips(page) {
  await page.waitForSelector('body[data-state=playing][data-players="3"]');
  await eventually('three whips', async () => (await page.locator('#players .held').filter({ hasText: 'whip (track)' }).count()) === 3);
}

async function damageCache() {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const [{ name }] = await window.indexedDB.databases();
  const table = (await result(window.indexedDB.open(name))).transaction('containers', 'readwrite').objectStore('containers');
  const [id] = await result(table.getAllKeys());
  table.put((await result(table.get(id))).slice(0, -1), id);
  await new Promise((resolve) => (table.transaction.oncomplete = resolve));
}

export default async (ada, folder, newProfile) => {
  const [server, bo] = [serveWeb(folder), await newProfile({ viewport: SMALL })];
  const link = await server.link;
  const downloads = [];
  ada.on('request', (request) => request.url().includes('/files/') && downloads.push(request.url()));
  await ada.setViewportSize(SMALL);
  await ada.route('**/files/*', async (route) => {
    await see(ada, 'body[data-state=loading] #download:visible', /^Downloading 0 B of .*, 1 file left$/);
    await route.continue();
  }, { times: 1 });
  await joinAt(ada, `${link}?name=Ada`);
  await joinAt(bo, `${link}?name=Bo&transport=websocket`);
  assert.deepEqual([await transportOf(ada), await transportOf(bo)], ['webtransport', 'websocket']);

  const native = whipcord('join', await server.address, '--name', 'Cy', '--json', '--rate', '2', '--reconnect');
  await eventually('three whips for the native client', () => playersSeenBy(native).filter(({ lash }) => lash?.length > 1).length === 3);
  for (const [page, name] of [[ada, 'Ada'], [bo, 'Bo']]) {
    await page.keyboard.press('i');
    await seeThreeWhips(page);
    const place = () => playersSeenBy(native).find(({ nickname }) => nickname === name).position;
    const [x, y] = place();
    await page.keyboard.down('s');
    await eventually(`${name} walking`, () => Math.hypot(place()[0] - x, place()[1] - y) > 0.5);
    await page.keyboard.up('s');
    await say(page, `hello from ${name}`);
  }
  await see(ada, '#chat-lines li', 'hello from Bo');
  await see(bo, '#chat-lines li', 'hello from Ada');
  await eventually('the streamed model', async () => (await area(ada, 0xff00ff)) > 100);
  assert.equal(downloads.length, 1);

  await ada.reload();
  await reachState(ada, 'playing');
  await eventually('the cached model', async () => (await area(ada, 0xff00ff)) > 100);
  assert.equal(downloads.length, 1);
  const [[first, second], [other]] = [identitiesOf(server, 'Ada'), identitiesOf(server, 'Bo')];
  assert.ok(first && other && first === second && first !== other, 'a profile keeps its identity, and has its own');
  await ada.keyboard.press('i');

  server.signal('SIGSTOP');
  for (const page of [ada, bo]) await see(page, 'body[data-state=unresponsive] #warning', 'the server is not answering');
  server.signal('SIGCONT');
  for (const page of [ada, bo]) await seeThreeWhips(page);

  server.signal('SIGINT');
  for (const page of [ada, bo]) await see(page, '#screen:visible', /Connection lost[^]*Reconnecting/);
  await server.code;
  const restarted = serveWeb(folder, '--port', new URL(link).port);
  for (const page of [ada, bo]) await seeThreeWhips(page);
  assert.deepEqual([identitiesOf(restarted, 'Ada'), identitiesOf(restarted, 'Bo')], [[first], [other]]);
  assert.equal(await transportOf(bo), 'websocket');
  assert.equal(downloads.length, 1);

  // A hidden page gets no animation frames, and its timers fire once a second.
  await ada.evaluate(() => {
    const [request, wait, held] = [window.requestAnimationFrame, window.setTimeout, []];
    window.requestAnimationFrame = (draw) => (window.heldBack = held.push(draw));
    window.setTimeout = (run, ms) => wait(run, Math.max(ms, 1000));
    window.reveal = () => {
      [window.requestAnimationFrame, window.setTimeout] = [request, wait];
      held.forEach((draw) => request(draw));
    };
  });
  await eventually('a frame held back', () => ada.evaluate(() => window.heldBack));
  await say(bo, 'while you were away');
  await see(bo, '#chat-lines li', 'while you were away');
  restarted.enter('kick Bo enough');
  await see(bo, 'body[data-state=disconnected] #screen', 'enough');
  await ada.evaluate(() => window.reveal());
  await see(ada, '#chat-lines li', 'while you were away');
  await ada.waitForSelector('body[data-state=playing][data-players="2"]');
  assert.equal(identitiesOf(restarted, 'Ada').length, 1);

  restarted.enter('kick Ada that will do');
  await see(ada, 'body[data-state=disconnected] #screen', 'that will do');

  await ada.evaluate(damageCache);
  await ada.reload();
  await reachState(ada, 'playing');
  await eventually('the model downloaded again', async () => (await area(ada, 0xff00ff)) > 100);
  assert.equal(downloads.length, 2);
};
