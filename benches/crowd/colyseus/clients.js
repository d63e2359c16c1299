// `node clients.js ADDRESS COUNT SECONDS SPREAD`: wandering clients that report as `whipcord bots --json` does.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'colyseus.js';
import { Walker } from './walker.js';

const SEND_MS = 50;
/** Long enough for the server's compiler to optimise its busy code. */
const WARM_UP_MS = 5000;
const REMEMBERED_MOVES = 40;
/** Timing only some clients' updates keeps this process from falling behind. */
const TIMED_EVERY = 10;

const [address, ...numbers] = process.argv.slice(2);
const [count, seconds, spread] = numbers.map(Number);

/** @type {Map<string, { x: number, y: number, sentMs: number }[]>} The latest moves of each nickname. */
const moves = new Map();
/** @type {Set<import('node:net').Socket>} */
const sockets = new Set();
/** @type {number[]} */
let agesMs = [];
let updates = 0;
let dropped = 0;

/**
 * @param {import('colyseus.js').Room} room
 * @param {string} nickname
 */
async function wander(room, nickname) {
  const walker = new Walker(spread);
  const sent = [];
  moves.set(nickname, sent);
  // Real clients are not in step, and `setInterval` would drift below the rate.
  for (let dueMs = performance.now() + Math.random() * SEND_MS; ; dueMs += SEND_MS) {
    await sleep(Math.max(0, dueMs - performance.now()));
    const move = walker.step(SEND_MS / 1000);
    room.send(0, move);
    if (sent.push({ x: move[0], y: move[1], sentMs: performance.now() }) > REMEMBERED_MOVES) sent.shift();
  }
}

/**
 * Counts one update for each other player that a patch changes.
 * @param {import('colyseus.js').Room} room
 * @param {string} nickname
 * @param {boolean} timed
 */
function watch(room, nickname, timed) {
  room.onLeave(() => dropped++);
  sockets.add(room.connection.transport.ws._socket);
  room.serializer.decoder.triggerChanges = (changes) => {
    let previous;
    for (const { ref: player } of changes) {
      if (player === previous || !player.nickname || player.nickname === nickname) continue;
      previous = player;
      updates++;
      const move = timed && moves.get(player.nickname)?.findLast(({ x, y }) => x === player.x && y === player.y);
      if (move) agesMs.push(performance.now() - move.sentMs);
    }
  };
}

const bytesRead = () => [...sockets].reduce((sum, socket) => sum + socket.bytesRead, 0);

const rooms = [];
for (let index = 0; index < count; index++) {
  const nickname = `bot${index}`;
  const room = await new Client(`ws://${address}`).joinOrCreate('crowd', { nickname });
  watch(room, nickname, index % TIMED_EVERY === 0);
  wander(room, nickname);
  rooms.push(room);
}
await sleep(WARM_UP_MS);

console.error('measuring');
const [startMs, startBytes] = [performance.now(), bytesRead()];
[updates, agesMs] = [0, []];
await sleep(seconds * 1000);
const clientSeconds = (count * (performance.now() - startMs)) / 1000;
console.error('measured');

agesMs.sort((a, b) => a - b);
const ageMs = (share) => agesMs[Math.round((agesMs.length - 1) * share)];
const summary = {
  connected: rooms.length,
  dropped,
  visibleMean: rooms.reduce((sum, room) => sum + room.state.players.size - 1, 0) / count,
  bytesPerClientPerSecond: (bytesRead() - startBytes) / clientSeconds,
  updatesPerClientPerSecond: updates / clientSeconds,
  updateAgeMs: { p50: ageMs(0.5), p99: ageMs(0.99), max: ageMs(1) },
};
// The server's memory is read while everyone is still there.
await sleep(500);
process.stdout.write(`${JSON.stringify(summary)}\n`, () => process.exit());
