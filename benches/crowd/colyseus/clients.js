// `node clients.js ADDRESS COUNT SECONDS SPREAD STYLE`: wandering clients that report as `whipcord bots --json` does.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@colyseus/sdk';
import { Judge } from './judge.js';
import { Walker } from './walker.js';

const SEND_MS = 50;
const STEER_MS = 20;
const JUDGE_MS = 93;
/** Long enough for the server's compiler to optimise its busy code. */
const WARM_UP_MS = 5000;
/** Only these read their patches, which keeps this process from falling behind. */
const JUDGES = 20;

const [address, count, seconds, spread, style] = process.argv.slice(2);

/** @type {Map<string, Walker>} By nickname. */
const walkers = new Map();
/** @type {import('node:net').Socket[]} */
const sockets = [];
/** @type {Judge[]} */
const judges = [];
let dropped = 0;

/** Real clients are not in step, and `setInterval` would drift below the rate. @param {number} ms @param {(now: number) => void} act */
async function every(ms, act) {
  for (let dueMs = performance.now() + Math.random() * ms; ; dueMs += ms) {
    await sleep(Math.max(0, dueMs - performance.now()));
    act(performance.now());
  }
}

every(STEER_MS, (now) => walkers.forEach((walker) => walker.steer(now)));
for (let index = 0; index < Number(count); index++) {
  const [nickname, walker] = [`bot${index}`, new Walker(Number(spread), style)];
  const room = await new Client(`ws://${address}`).joinOrCreate('crowd', { nickname });
  walkers.set(nickname, walker);
  room.onLeave(() => dropped++);
  sockets.push(room.connection.transport.ws._socket);
  if (index < JUDGES) judges.push(new Judge(room, nickname, walkers));
  else room.serializer.patch = () => {};
  let last = '';
  every(SEND_MS, (now) => {
    const move = walker.message(now);
    if (last !== (last = String(move))) room.send(0, move);
  });
}
await sleep(WARM_UP_MS);

console.error('measuring');
const bytesRead = () => sockets.reduce((sum, socket) => sum + socket.bytesRead, 0);
const [startMs, startBytes] = [performance.now(), bytesRead()];
judges.forEach((judge) => (judge.updates = 0));
/** @type {import('./judge.js').Sighting[]} */
const sightings = [];
every(JUDGE_MS, (now) => judges.forEach((judge) => sightings.push(...judge.look(now))));
await sleep(Number(seconds) * 1000);
const [measuredSeconds, bytes] = [(performance.now() - startMs) / 1000, bytesRead() - startBytes];
console.error('measured');

const mean = (/** @type {(judge: Judge) => number} */ figure) => judges.reduce((sum, judge) => sum + figure(judge), 0) / judges.length;
const summary = {
  connected: sockets.length,
  dropped,
  visibleMean: mean((judge) => judge.samples.size),
  bytesPerClientPerSecond: bytes / measuredSeconds / sockets.length,
  updatesPerClientPerSecond: mean((judge) => judge.updates) / measuredSeconds,
  ...Judge.verdict(sightings),
};
process.stdout.write(`${JSON.stringify(summary)}\n`, () => process.exit());
