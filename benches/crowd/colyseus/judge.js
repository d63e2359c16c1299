// Interpolates between a client's patches in the ordinary way, and compares the result with the truth.

/** Patches come every 50 ms, and Whipcord's client also keeps half an interval to spare. */
const BUFFER_MS = 75;
const KEPT_SAMPLES = 8;
/** @typedef {{ x: number, y: number, truths: Float32Array }} Sighting What was shown, and where the player was after each of DELAYS_MS. */
const DELAYS_MS = [85, 95, 100, 105, 110, 115, 120, 125, 130, 140, 150, 165];

export class Judge {
  /** @type {Map<string, { ms: number, x: number, y: number }[]>} Each other player's place at the last patches. */
  samples = new Map();
  updates = 0;

  /** @param {import('@colyseus/sdk').Room} room @param {string} own @param {Map<string, import('./walker.js').Walker>} walkers */
  constructor(room, own, walkers) {
    this.walkers = walkers;
    room.onStateChange((state) => {
      const ms = performance.now();
      state.players.forEach((/** @type {{ nickname: string, x: number, y: number }} */ { nickname, x, y }) => {
        if (nickname === own) return;
        const samples = this.samples.get(nickname) ?? [];
        this.samples.set(nickname, samples);
        if (samples.at(-1)?.x !== x / 100 || samples.at(-1)?.y !== y / 100) this.updates++;
        if (samples.push({ ms, x: x / 100, y: y / 100 }) > KEPT_SAMPLES) samples.shift();
      });
    });
  }

  /** @param {number} now @returns {Sighting[]} */
  look(now) {
    const ms = now - BUFFER_MS;
    return [...this.samples].map(([nickname, samples]) => {
      const from = samples.findLast((sample) => sample.ms <= ms) ?? samples[0];
      const to = samples.find((sample) => sample.ms > ms) ?? from;
      const share = to === from ? 0 : (ms - from.ms) / (to.ms - from.ms);
      const truths = Float32Array.from(DELAYS_MS.flatMap((delay) => this.walkers.get(nickname).at(now - delay)));
      return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share, truths };
    });
  }

  /** A patch doesn't say when its places held, so this takes the delay that makes the mean error smallest. @param {Sighting[]} sightings */
  static verdict(sightings) {
    const tried = DELAYS_MS.map((delay, index) => {
      const errors = Float32Array.from(sightings, ({ x, y, truths }) => Math.hypot(x - truths[2 * index], y - truths[2 * index + 1])).sort();
      return { delay, errors, sum: errors.reduce((sum, error) => sum + error) };
    });
    const { delay, errors } = tried.reduce((best, other) => (other.sum < best.sum ? other : best));
    const millimetres = (/** @type {number} */ share) => Math.round(errors[Math.round((errors.length - 1) * share)] * 1000);
    return { shownDelayMs: { p50: delay }, shownErrorMm: { p50: millimetres(0.5), p99: millimetres(0.99) } };
  }
}
