const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const wrap = (depth, make, value) => (depth === 0 ? value : wrap(depth - 1, make, make(value)));
Object.assign(globalThis, {
  noop() {},
  keep(name, value) { globalThis[name] = value; },
  assign(object, name, value) { object[name] = value; },
  same: (a, b) => a === b,
  count: (list) => list.length,
  each: (list, name) => list.map((item) => item[name]),
  text: (bytes) => 'a'.repeat(bytes),
  times: (count, item) => numbered(count, () => item),
  keys: (count) => numbered(count, (time) => ({ time: time / 2, pose: {} })),
  joints: (count) => Object.fromEntries(numbered(count, (index) => [`J${index}`, [0, 0, 0]])),
  members: (count) => numbered(count, (index) => ({ animation: 'wave', at: [index] })),
  nested: (depth) => wrap(depth, (value) => [value], 1),
  doubled: (depth) => wrap(depth, (value) => [value, value], 1),
  cyclic() { const value = {}; value.self = value; return value; },
});

kcds.core.Events.fromClient('run', (player, source) => {
  globalThis.player = player;
  try {
    console.log(`= ${JSON.stringify((0, eval)(`(${source})`) ?? null)}`);
  } catch (error) {
    const type = [TypeError, RangeError, SyntaxError, Error].find((type) => error instanceof type);
    console.log(`! ${type?.name}: ${error.message}`);
  }
});
