// Five ordinary jobs, each of a size that `scale` sets. This runs as a resource's script, and in Node.js.

/** @typedef {{ prepare(scale: number): any, run(input: any): number }} Job */

/** @param {number} seed @returns {() => number} numbers from 0 to 1, the same on every engine */
const random = (seed) => () => (seed = (seed * 16807) % 2147483647) / 2147483647;

/**
 * The length of the shortest path between opposite corners of a square grid, or -1.
 * @param {{ side: number, walls: Uint8Array }} grid
 */
function aStar({ side, walls }) {
  const cost = new Int32Array(side * side).fill(-1);
  /** @type {{ cell: number, rank: number }[]} */
  const heap = [];
  const visit = (/** @type {number} */ x, /** @type {number} */ y, /** @type {number} */ steps) => {
    const cell = y * side + x;
    if (x < 0 || y < 0 || x >= side || y >= side || walls[cell] || (cost[cell] >= 0 && cost[cell] <= steps)) return;
    cost[cell] = steps;
    const node = { cell, rank: steps + 2 * (side - 1) - x - y };
    let at = heap.length;
    for (; at > 0 && heap[(at - 1) >> 1].rank > node.rank; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = node;
  };
  visit(0, 0, 0);
  while (heap.length > 0) {
    const { cell } = heap[0];
    const last = heap[heap.length - 1];
    let at = 0;
    for (let child = 1; child < heap.length - 1; at = child, child = 2 * at + 1) {
      if (heap[child + 1].rank < heap[child].rank) child++;
      if (heap[child].rank >= last.rank) break;
      heap[at] = heap[child];
    }
    heap[at] = last;
    heap.pop();
    if (cell === side * side - 1) return cost[cell];
    const x = cell % side;
    const y = (cell - x) / side;
    visit(x + 1, y, cost[cell] + 1);
    visit(x, y + 1, cost[cell] + 1);
    visit(x - 1, y, cost[cell] + 1);
    visit(x, y - 1, cost[cell] + 1);
  }
  return -1;
}

/** @type {Record<string, Job>} */
const jobs = {
  string: {
    prepare: (scale) => 1e6 * scale,
    run(length) {
      let text = '';
      while (text.length < length) text += '0123456789';
      // Searching makes an engine join the pieces that it has put off joining.
      return text.lastIndexOf('0');
    },
  },
  map: {
    prepare: (scale) => 1e5 * scale,
    run(count) {
      const map = new Map();
      for (let key = 0; key < count; key++) map.set(key, key);
      const size = map.size;
      for (let key = 0; key < count; key++) map.delete(key);
      return size - map.size;
    },
  },
  path: {
    // Every tenth row is a wall with a gap at alternate ends, so the search covers the whole grid.
    prepare(scale) {
      const side = Math.round(500 * Math.sqrt(scale));
      const walls = new Uint8Array(side * side);
      for (let y = 5; y < side - 1; y += 10) walls.fill(1, y * side, (y + 1) * side)[y * side + (y % 20 === 5 ? side - 1 : 0)] = 0;
      return { side, walls };
    },
    run: aStar,
  },
  json: {
    prepare(scale) {
      const record = (/** @type {number} */ id) => JSON.stringify({ id, name: `player ${id}`, at: { x: id / 8, y: 1.5, z: -id }, tags: ['a', 'b'], isAlive: true });
      return `[${Array.from({ length: 5e4 * scale }, (_, id) => record(id)).join()}]`;
    },
    run: (text) => JSON.parse(text).length,
  },
  sort: {
    prepare: (scale) => Array.from({ length: 1e6 * scale }, random(1)),
    run: (/** @type {number[]} */ numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1],
  },
};

if (typeof kcds === 'undefined') {
  const job = jobs[process.argv[2]];
  const input = job.prepare(Number(process.argv[3]));
  const started = performance.now();
  console.log(job.run(input), (performance.now() - started) / 1000);
} else {
  /** @type {any} */
  let input;
  kcds.core.Events.on('consoleCommand', (name, [scale]) => {
    if (scale) input = jobs[name].prepare(Number(scale));
    else console.log(jobs[name].run(input));
  });
}
