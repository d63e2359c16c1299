// Firefox joins over each transport, sees a native client's whip, walks, and keeps its identity.
import assert from 'node:assert/strict';
import { withFirefox } from '../firefox.js';
import { eventually } from '../steps.js';
import { identitiesOf, playersSeenBy, serveWeb, whipcord } from '../whipcord.js';

export default (_, folder) => withFirefox(async (page) => {
  const [server, errors] = [serveWeb(folder), []];
  const native = whipcord('join', await server.address, '--name', 'Cy', '--json', '--rate', '2');
  page.on('pageerror', (error) => errors.push(error));
  for (const transport of ['websocket', 'webtransport']) {
    await page.goto(`${await server.link}?name=${transport}&transport=${transport}`);
    await page.waitForSelector('body:not([data-state=connecting], [data-state=loading])');
    assert.equal(await page.evaluate(() => document.body.dataset.state), 'playing', await page.evaluate(() => document.querySelector('#screen').innerText));
    await page.waitForSelector(`body[data-transport=${transport}]`);
    await page.keyboard.press('i');
    await page.waitForFunction(() => [...document.querySelectorAll('#players li')].some((row) => /Cy[^]*whip \(track\)/.test(row.textContent)));

    const seen = () => playersSeenBy(native).find(({ nickname }) => nickname === transport);
    const [x, y] = (await eventually("Firefox's whip", () => seen()?.lash && seen())).position;
    await page.keyboard.down('s');
    await eventually('Firefox walking', () => Math.hypot(seen().position[0] - x, seen().position[1] - y) > 0.5);
    await page.keyboard.up('s');
  }
  assert.equal(identitiesOf(server, 'websocket').length, 1);
  assert.deepEqual(identitiesOf(server, 'webtransport'), identitiesOf(server, 'websocket'));
  assert.deepEqual(errors, []);
});
