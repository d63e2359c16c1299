// Plays at a link that an owner has set up: over HTTPS, or under a proxy's path. The argument is JSON with the `link`, and
// the `issuer` in PEM of a certificate that the browser should trust.
import assert from 'node:assert/strict';
import { X509Certificate, createHash } from 'node:crypto';
import { joinAt, say, see, transportOf } from '../steps.js';

const { link, issuer } = JSON.parse(process.argv[3]);
const keyHash = (pem) => createHash('sha256').update(new X509Certificate(pem).publicKey.export({ type: 'spki', format: 'der' })).digest('base64');

// The server listens only on IPv4, and WebTransport tries only a name's first address.
export const flags = ['--host-resolver-rules=MAP localhost 127.0.0.1', ...(issuer ? [`--ignore-certificate-errors-spki-list=${keyHash(issuer)}`] : [])];

export default async (page) => {
  await page.setViewportSize({ width: 320, height: 240 });
  const download = page.waitForResponse((response) => response.url().startsWith(`${link}files/`));
  for (const [query, transport] of [['&transport=websocket', 'websocket'], ['', 'webtransport']]) {
    await joinAt(page, `${link}?name=Ada${query}`);
    assert.equal(await transportOf(page), transport);
    await say(page, `over ${transport}`);
    await see(page, '#chat-lines li', `over ${transport}`);
  }
  assert.equal((await download).status(), 200);
};
