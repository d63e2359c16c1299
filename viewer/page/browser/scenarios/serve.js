// `serve --open --watch`, on a server that has a password and a script that prints, throws and kicks.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { reachState } from '../chromium.js';
import { say, see } from '../steps.js';
import { whipcord } from '../whipcord.js';

export default async (page, folder) => {
  const server = whipcord('serve', folder, '--port', '0', '--set', 'password=sesame', '--watch', '--open', '--no-open');
  await page.goto(await server.url);
  await reachState(page, 'playing');
  await say(page, '/trick');
  await see(page, '#log .Info', /^server\[tricks\] asked for trick$/);
  await see(page, '#log .Error', /^server\[tricks\].*no such trick/);
  await see(page, '#log .Error', /^server\[other\] still wrong/);

  const script = `${folder}/resources/tricks/server.js`;
  writeFileSync(script, `console.warn('new warning'); ${readFileSync(script, 'utf8').replace('throw', 'void')}`);
  await page.locator('#log li').filter({ hasText: 'started tricks' }).nth(1).waitFor({ state: 'attached' });
  assert.deepEqual(await page.locator('#log :is(.Error, .Warn)').allTextContents(), ['server[other] still wrong', 'server[tricks] new warning']);
  assert.equal(await page.innerText('#error-count'), '2');

  await say(page, '/kick');
  await reachState(page, 'disconnected');
  assert.match(await page.innerText('#screen'), /out you go\s+Rejoin$/);
  await page.reload();
  await page.click('#rejoin');
  await reachState(page, 'playing');
  await say(page, 'back again');
  await see(page, '#chat-lines li', 'back again');

  server.signal('SIGINT');
  assert.equal(await server.code, 0);
  await see(page, '#screen-advice', 'Run the command again');
  assert.ok(await page.isHidden('#rejoin'));
  await reachState(page, 'disconnected');
};
