'use strict';
// A yard south of the fire, made only of built-in shapes: things to climb, to knock over and to watch in the wind.
const { Chat, Events } = kcds.core;
const { Area, Prop, Rope, World } = kcds.world;

const [WOOD, PLANK, PALE, STONE, IRON, RED] = ['#7d5a3c', '#b58a58', '#dcc08c', '#8f9096', '#3d4048', '#b8402f'];

/** @param {number} x @param {number} y @param {number} z */
const v = (x, y, z) => ({ x, y, z });

/**
 * @param {string} shape @param {string} color @param {ReturnType<v>} at @param {ReturnType<v> | number} size
 * @param {{ turn?: number, physics?: 'static' | 'rigid' | 'none' }} options
 */
function build(shape, color, at, size, { turn = 0, physics = 'static' } = {}) {
  const prop = Prop.spawn(`shape:${shape}`, at, { z: turn }, size, physics);
  prop.color = color;
  return prop;
}

// A terrace, with steps up its north side and a ramp up its west side.
build('box', STONE, v(-3, -20.5, 0), v(3, 3, 1.2));
for (let step = 1; step <= 5; step++) build('box', STONE, v(-3, -16.8 - 0.4 * step, 0), v(3, 0.4, 0.2 * step));
build('ramp', PLANK, v(-6.25, -20.5, 0), v(2, 3.5, 1.2), { turn: -90 });
Rope.create({ length: 4.2, segments: 48, from: v(-2, -19.3, 1.25), to: v(-2.2, -16.3, 0.05), physics: { thickness: 0.035 } });

// A rail, with a rope that is draped over it between two posts.
for (const y of [-19.2, -21.8]) build('cylinder', WOOD, v(-1.6, y, 1.2), v(0.1, 0.1, 1));
build('box', WOOD, v(-1.6, -20.5, 2.1), v(0.08, 2.7, 0.08));
for (const x of [-3.4, 0.2]) build('cylinder', WOOD, v(x, -20.5, 0), v(0.1, 0.1, 2.4));
Rope.create({ length: 4.6, segments: 56, from: v(-3.33, -20.5, 2.35), to: v(0.13, -20.5, 2.35), physics: { thickness: 0.035 } });

// Light crates on a bench, at the height of a whip's crack.
build('box', WOOD, v(1.5, -17, 0), v(2, 0.6, 0.7));
const crates = [3, 2, 1].flatMap((count, row) =>
  Array.from({ length: count }, (_, place) => {
    const at = v(1.5 + 0.44 * (place - (count - 1) / 2), -17, 0.7 + 0.4 * row);
    return Object.assign(build('box', (row + place) % 2 ? PLANK : PALE, at, 0.4, { physics: 'rigid' }), { mass: 2 });
  }),
);

// A weight that hangs from a beam.
for (const x of [4, 7]) build('cylinder', WOOD, v(x, -19, 0), v(0.2, 0.2, 3.3));
build('box', WOOD, v(5.5, -19, 3.3), v(3.4, 0.2, 0.2));
const weight = build('sphere', IRON, v(5.5, -19, 0.8), 0.5, { physics: 'rigid' });
weight.mass = 8;
Rope.create({ kind: 'chain', length: 2, from: v(5.5, -19, 3.3), to: { entity: weight, offset: v(0, 0, 0.5) }, tether: true });

build('cylinder', WOOD, v(1.5, -22, 0), v(0.1, 0.1, 4.6));
build('sheet', RED, v(2.35, -22, 3.5), v(1.6, 1, 1), { physics: 'none' }).setCloth({ pin: 'left' });
World.setWind(v(5, 1, 0));

const yard = Area.create({ id: 'yard', type: 'box', position: v(0, -19, 0), min: v(-9, -6, -1), max: v(9, 5, 9) });

Events.on('areaEnter', (area, entity) => {
  if (area !== yard || !(entity instanceof kcds.players.Player)) return;
  Chat.sendToPlayer(entity, 'Whip the crates, or walk into the weight. The crates are stacked again when the yard is empty.');
});

Events.on('areaExit', (area, entity) => {
  if (area !== yard || !(entity instanceof kcds.players.Player) || yard.players.length > 0) return;
  for (const crate of crates) crate.resetPhysics();
});
