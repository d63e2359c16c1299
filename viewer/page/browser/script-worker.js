// Lends the page's script worker to the tests in tests/whipcord/script_worker: node browser/script-worker.js BROWSER
// Each line of input is a message from the client in base64, and each line of output is one for it, or `fetched FILE`.
// After the line `hide`, the modules are missing.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { withPage } from './chromium.js';
import { withFirefox } from './firefox.js';

/** The tests expect a zone that is not UTC, and has summer time. */
process.env.TZ = 'Europe/Prague';

const PAGE = `<script type="module">
  import { ScriptWorker } from './host.js';
  let [unsent, sending] = [[], Promise.resolve()];
  const worker = new ScriptWorker((file) => file, (bytes) => {
    if (unsent.push(btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))) > 1) return;
    sending = sending.then(() => fetch('out', { method: 'POST', body: unsent.splice(0).join('\\n') }));
  });
  for (;;) worker.send(new Uint8Array(await (await fetch('in', { method: 'POST' })).arrayBuffer()));
</script>`;

const { outputFiles } = await build({
  entryPoints: { host: 'src/scripts/host.ts', 'scripts-worker': 'src/scripts/worker.ts' },
  bundle: true,
  format: 'esm',
  outdir: '.',
  write: false,
});
const input = createInterface(process.stdin);
const [lines, ended] = [input[Symbol.asyncIterator](), once(input, 'close')];
let isHiding = false;

async function nextMessage() {
  const { value = '' } = await lines.next();
  isHiding ||= value === 'hide';
  return value === 'hide' ? nextMessage() : Buffer.from(value, 'base64');
}

const server = createServer(async (request, response) => {
  const name = request.url.slice(1);
  const script = outputFiles.find(({ path }) => basename(path) === name);
  const module = join('../../target/web', basename(name));
  if (name === '') return response.setHeader('content-type', 'text/html').end(PAGE);
  if (script) return response.setHeader('content-type', 'text/javascript').end(script.text);
  if (name === 'in') return response.end(await nextMessage());
  if (name === 'out') return response.end(console.log(await text(request)));
  if (isHiding || !name.endsWith('.wasm') || !existsSync(module)) return response.writeHead(404).end();
  console.log(`fetched ${name}`);
  response.end(readFileSync(module));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const lend = (page) => page.goto(`http://127.0.0.1:${server.address().port}/`).then(() => ended);
await (process.argv[2] === 'firefox' ? withFirefox(lend) : withPage({}, lend));
process.exit();
