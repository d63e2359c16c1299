// The join form and each way of not getting in, on plain HTTP at an address that is no secure context.
import assert from 'node:assert/strict';
import { reachState } from '../chromium.js';
import { say, see, transportOf } from '../steps.js';
import { identitiesOf, serveWeb, whipcord } from '../whipcord.js';

export const flags = ['--host-resolver-rules=MAP lan.test 127.0.0.1'];

async function ending(page, state, text) {
  await see(page, `body[data-state=${state}] #screen`, text);
  assert.ok(await page.isVisible('#rejoin'));
}

async function submit(page, password) {
  await reachState(page, 'join');
  await page.fill('#join-password', password);
  await page.keyboard.press('Enter');
}

export default async (page, folder, newProfile) => {
  const server = serveWeb(folder, '--set', 'password=sesame', '--set', 'maxPlayers=1', '--set', 'name=<The Yard>');
  const link = (await server.link).replace('127.0.0.1', 'lan.test');
  await page.goto(link);
  await reachState(page, 'join');
  assert.equal(await page.evaluate(() => window.isSecureContext), false);
  assert.match(await page.innerText('#screen'), /<The Yard>[^]*password[^]*not encrypted/);
  // These letters also open the chat and the inspector.
  await page.locator('#join-name').pressSequentially('Tia t');
  await submit(page, 'barley');
  await ending(page, 'refused', 'the password is wrong');

  await page.click('#rejoin');
  await submit(page, 'sesame');
  await see(page, '#screen-reason', 'Looking for <your> ticket');
  server.enter('admit');
  await reachState(page, 'playing');
  assert.equal(await transportOf(page), 'websocket');
  await say(page, 'hello');
  await see(page, '#chat-lines li', /^Tia thello$/);

  const context = await page.evaluateHandle(() => document.querySelector('#view').getContext('webgl2').getExtension('WEBGL_lose_context'));
  await context.evaluate((extension) => extension.loseContext());
  await see(page, '#warning:visible', 'WebGL context was lost');

  await page.reload();
  await reachState(page, 'join');
  assert.deepEqual([await page.inputValue('#join-name'), await page.inputValue('#join-password')], ['Tia t', 'sesame']);
  const native = whipcord('join', await server.address, '--name', 'Cy', '--password', 'sesame');
  await server.expect(/Cy \(id \d+\) joined/);
  await page.click('#join button');
  await ending(page, 'refused', 'the server is full');
  server.enter('kick Cy');
  await native.code;
  await page.click('#rename');
  await page.fill('#join-name', 'Ada');
  await page.click('#join button');
  await reachState(page, 'playing');
  const [identity] = identitiesOf(server, 'Tia t');
  assert.deepEqual(identitiesOf(server, 'Ada'), [identity]);

  server.enter('ban Ada for <b>talking');
  await ending(page, 'disconnected', 'for <b>talking');
  await page.click('#rejoin');
  await ending(page, 'refused', 'you are banned: for <b>talking');
  server.enter(`unban ${identity}`);
  await server.expect(/unbanned/);

  // The server now says that it has another build than the page's.
  await page.route('**/connect.json', async (route) => {
    const info = await (await fetch(new URL('connect.json', await server.link))).json();
    await route.fulfill({ json: { ...info, build: 'newer' } });
  }, { times: 1 });
  await page.click('#rejoin');
  await ending(page, 'disconnected', 'This page is out of date');
  await page.click('#rejoin');
  await reachState(page, 'join');

  const plain = await newProfile();
  await plain.addInitScript(() => (window.HTMLCanvasElement.prototype.getContext = () => null));
  await plain.goto(link);
  await see(plain, 'body[data-state=unsupported] #screen', 'no WebGL 2');
};
