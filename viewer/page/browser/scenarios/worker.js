// Client scripts on the page itself, over plain HTTP and under a sub-path. The showcase's are started once the player is in.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { drawFrames, joinAt, see } from '../steps.js';
import { serveWeb } from '../whipcord.js';

export const flags = ['--host-resolver-rules=MAP lan.test 127.0.0.1'];
export const expectedError = /Content Security Policy/;

/** Returns the port of a proxy that has the server under /game/. */
async function proxyTo(port) {
  const inner = ({ url }) => url.replace(/^\/game\//, '/');
  const proxy = createServer((asked, answer) => {
    const options = { host: '127.0.0.1', port, path: inner(asked), headers: asked.headers };
    request(options, (got) => got.pipe(answer.writeHead(got.statusCode, got.headers))).end();
  });
  proxy.on('upgrade', (asked, socket) => {
    const server = connect(port, '127.0.0.1');
    server.write([`GET ${inner(asked)} HTTP/1.1`, ...Object.entries(asked.headers).map((header) => header.join(': ')), '\r\n'].join('\r\n'));
    for (const end of [socket, server]) end.on('error', () => {});
    socket.pipe(server).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return proxy.address().port;
}

export default async (page, folder) => {
  const [server, fetched] = [serveWeb(folder), []];
  page.on('request', (asked) => fetched.push(...(asked.url().match(/scripts-\w+\.wasm/) ?? [])));
  await joinAt(page, `http://lan.test:${await proxyTo(new URL(await server.link).port)}/game/?name=Ada`);
  assert.equal(await page.evaluate(() => window.isSecureContext), false);
  await drawFrames(page, 5);
  assert.deepEqual([fetched, page.workers()], [[], []]);

  server.enter('start camera');
  await see(page, '#bound-keys', 'camera');
  await page.keyboard.press('v');
  await page.waitForSelector('body[data-camera=script]');
  assert.deepEqual(fetched, ['scripts-js.wasm']);
  const mayFetch = () => globalThis.fetch('connect.json').then(() => true, () => false);
  assert.equal(await page.workers()[0].evaluate(mayFetch), false);

  for (const name of ['director', 'loop', 'stuck']) server.enter(`start ${name}`);
  for (const label of ['crack the whip', 'spin', 'hang']) await see(page, '#bound-keys', label);
  await page.keyboard.press('l');
  await see(page, '#log .Error', /\[loop\].*client.js:1: the script ran past its time limit/);

  // Only the page can end this one, so the page was running throughout.
  await page.keyboard.press('h');
  await see(page, '#log .Error', /\[stuck\].*where it could not be interrupted/);
  await see(page, '#bound-keys', 'crack the whip');
  await page.keyboard.press('Space');
  await server.expect(/Ada cracks the whip/);
  assert.doesNotMatch(await page.textContent('#bound-keys'), /spin|hang/);
  assert.deepEqual(fetched, ['scripts-js.wasm', 'scripts-both.wasm']);
  assert.equal(server.lines.filter((line) => line.includes('Ada (id')).length, 1);
};
