// The npm package, as `npm pack` makes it: its types compile, and its example draws a server's players from another site.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFile, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join, resolve } from 'node:path';
import { area, eventually } from '../steps.js';
import { playersSeenBy, serveWeb, whipcord } from '../whipcord.js';

const SOURCE = resolve('../../bindings/npm');
const TYPES = { '.html': 'text/html', '.js': 'text/javascript' };
/** The example's colours for other players' joints and for lashes. */
const [JOINT, LASH] = [0x00ffff, 0xffff00];

/** Makes a project in `site` that has installed the package and three.js. */
function install(site) {
  const run = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  mkdirSync(site);
  const archive = run('npm', ['pack', '--silent', '--pack-destination', site], SOURCE).trim().split('\n').at(-1);
  writeFileSync(join(site, 'package.json'), '{ "type": "module" }');
  run('npm', ['install', '--silent', '--offline', '--no-audit', archive], site);
  for (const name of ['three', '@types']) symlinkSync(resolve('node_modules', name), join(site, 'node_modules', name));
  cpSync(join(site, 'node_modules/whipcord-client/example'), site, { recursive: true });
  writeFileSync(join(site, 'empty.html'), '<link rel="icon" href="data:,">');
  const check = '--noEmit --strict --allowJs --checkJs --target es2022 --module nodenext --skipLibCheck main.js';
  execFileSync(resolve('node_modules/.bin/tsc'), check.split(' '), { cwd: site, stdio: ['ignore', 2, 2] });
}

export default async (page, folder) => {
  const site = join(folder, 'site');
  install(site);
  const files = createServer((request, response) => {
    const path = join(site, new URL(request.url, 'http://site').pathname);
    readFile(path, (error, content) => response.writeHead(error ? 404 : 200, { 'content-type': TYPES[extname(path)] ?? '' }).end(content));
  }).listen(0, '127.0.0.1');
  await once(files, 'listening');
  const origin = `http://127.0.0.1:${files.address().port}`;
  const server = serveWeb(folder, '--set', `web.origins=["${origin}"]`);
  const link = await server.link;
  page.mayRequest = new RegExp(`^${link}`);

  await page.goto(`${origin}/index.html?server=${link}`);
  await eventually('a lash', async () => (await area(page, LASH)) > 10);
  assert.equal(await area(page, JOINT), 0);
  const native = whipcord('join', await server.address, '--name', 'Cy', '--json', '--rate', '2');
  await eventually('another player', async () => (await area(page, JOINT)) > 30);
  await page.goto(`${origin}/empty.html`);

  const heard = await page.evaluate(async (url) => {
    const { connect } = await import('/node_modules/whipcord-client/dist/index.js');
    const refusal = await connect({ url, name: ' ' }).catch((error) => error.cause.code);
    let onEvent;
    const echo = new Promise((resolve) => (onEvent = (...event) => resolve(event)));
    const client = await connect({ url, name: 'Di', onEvent });
    client.emit('ping', { count: 1 });
    client.move({ position: [1, 2, 0], velocity: [0, 0, 0], heading: 90 });
    const tooLarge = await Promise.resolve().then(() => client.emit('ping', 'x'.repeat(40_000))).catch((error) => error.name);
    const files = [await (await client.readFile('echo', 'STREAM/note.txt')).text(), await client.readFile('echo', 'nothing')];
    return [refusal, await echo, tooLarge, files];
  }, link);
  assert.deepEqual(heard, ['Refused', ['pong', { count: 2 }], 'RangeError', ['crack', null]]);
  const isMoved = ({ nickname, position: [x, y] }) => nickname === 'Di' && Math.hypot(x - 1, y - 2) < 0.02;
  await eventually('a move', () => playersSeenBy(native).some(isMoved));
};
