// The HUD shows markup as text and takes choices, effects are drawn and sounds played, and all of it goes with its resource.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { area, eventually, joinAt, pixels, see } from '../steps.js';
import { serveWeb } from '../whipcord.js';

const MARKUP = '<img src=x><b>&amp;';
const SCRIPT = `const { Commands, Events } = kcds.core, { Hud } = kcds.ui, { Audio, Marker, Vfx, World } = kcds.world;
  const text = ${JSON.stringify(MARKUP)};
  Events.on('menuChoice', (_, id, index) => console.log('chose', id, index));
  Commands.register('greet', { help: text, args: [{ name: 'who', type: 'player' }] }, (_, who) => console.log('greets', who.nickname));
  Commands.register('night', {}, () => World.setHour(0));
  Commands.register('effects', {}, () => {
    Marker.place(null, { x: -1.5, y: 1, z: 0 }, { shape: 'arrow', color: '#ff00ff' });
    Vfx.spawn('blue', { x: 1, y: 1, z: 1 });
    Audio.loopAt('moo', { x: 0, y: 3, z: 0 });
  });
  Events.on('playerReady', (player) => {
    player.spawn({ x: 0, y: 0, z: 0 }, { z: 0 });
    player.setNameplateText(text);
    Hud.set(null, 'a', { anchor: 'topLeft', text });
    Hud.set(null, 'b', { anchor: 'top', bar: { value: 1, max: 4, label: text } });
    Hud.set(null, 'c', { anchor: 'topRight', countdown: { seconds: 3000, label: text } });
    Hud.set(null, 'd', { anchor: 'right', table: { columns: [text], rows: [[text]] } });
    let changes = 0;
    setInterval(() => Hud.set(player, 'e', { anchor: 'left', menu: { title: text, items: [text, 'Votes: ' + (changes++ % 10)] } }), 100);
    Hud.showBanner(text, 60000);
    World.addInteraction({ entity: player, text }, () => console.log('used'));
  });`;

/** Keeps the lengths of the sounds that are looping, in tenths of a second. */
function listen() {
  const { prototype } = window.AudioBufferSourceNode;
  const [{ start, stop }, playing] = [prototype, new Set()];
  prototype.start = function (...args) {
    if (this.loop) playing.add(this);
    start.apply(this, args);
  };
  prototype.stop = function (...args) {
    playing.delete(this);
    stop.apply(this, args);
  };
  window.loops = () => [...playing].map(({ buffer }) => Math.round(10 * buffer.duration)).join();
}

const brightness = async (page) => (await pixels(page)).reduce((sum, pixel) => sum + ((pixel >> 8) & 255), 0);

export default async (page, folder) => {
  const resource = `${folder}/resources/show`;
  mkdirSync(`${resource}/stream`, { recursive: true });
  writeFileSync(`${resource}/package.json`, '{ "name": "show", "kcds": { "edition": 2, "serverScripts": ["server.js"] } }');
  writeFileSync(`${resource}/server.js`, SCRIPT);
  writeFileSync(`${resource}/stream/blue.json`, '{ "count": 60, "speed": 0.2, "size": [0.8, 0.8], "colors": ["#0000ff"], "opacity": 1 }');
  copyFileSync(new URL('../../../../examples/ranch/resources/ranch/stream/moo.wav', import.meta.url), `${resource}/stream/moo.wav`);
  const server = serveWeb(folder);
  await page.addInitScript(listen);
  await page.addInitScript(() => Object.defineProperty(window, 'localStorage', { get: () => { throw new Error('storage is forbidden'); } }));
  await joinAt(page, `${await server.link}?name=Adelaide`);

  const places = ['.widget.text', '.widget.bar', '.widget.countdown', '.widget th', '.widget td', '.menu h2', '.menu button', '#banner', '#prompts', '#labels .own'];
  for (const selector of places) await see(page, selector, MARKUP);
  await see(page, '.countdown b', /^4\d:\d\d$/);
  await page.locator('.menu button').first().click({ delay: 500 });
  await server.expect(/chose e 0$/);
  await page.keyboard.press('2');
  await server.expect(/chose e 1$/);
  await page.keyboard.press('e');
  await server.expect(/used$/);

  await page.keyboard.press('/');
  await page.keyboard.insertText('gr');
  await see(page, '#completions li', MARKUP);
  assert.equal(await page.locator('img').count(), 0);
  await page.keyboard.press('Tab');
  await page.keyboard.insertText('ad');
  await page.keyboard.press('Tab');
  assert.equal((await page.inputValue('#chat-input')).trim(), '/greet Adelaide');
  await page.keyboard.press('Enter');
  await server.expect(/greets Adelaide$/);

  const day = await brightness(page);
  server.enter('effects');
  for (const color of [0xff00ff, 0x0000ff]) await eventually(`the colour ${color}`, async () => (await area(page, color)) > 50);
  await page.waitForFunction(() => window.loops() === '9');
  server.enter('night');
  await eventually('night', async () => (await brightness(page)) < 0.6 * day);

  server.enter('stop show');
  await page.waitForFunction(() => window.loops() === '' && !document.querySelector('.widget, #prompts button, #banner:not([hidden])'));
  await eventually('a plain day', async () => (await brightness(page)) > 0.9 * day && (await area(page, 0xff00ff)) + (await area(page, 0x0000ff)) === 0);
};
