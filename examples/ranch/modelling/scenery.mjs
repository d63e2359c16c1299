// Makes the ranch's land, its gate and its bell: node examples/ranch/modelling/scenery.mjs
import { Model } from '../../modelling/gltf.mjs';
import layout from '../resources/ranch/layout.json' with { type: 'json' };

const [WOOD, WHITE, RED, ROOF, DIRT, STRAW, LEAF, HILL] = [0x8a6440, 0xf1e9d6, 0xa83c2c, 0x59504b, 0xc9b083, 0xdcc05e, 0x5d8f45, 0x7a9d5e];
const { field, gate, pen } = layout;
const drawn = { solid: false };

let seed = 5;
const between = (least, most) => least + (most - least) * ((seed = (seed * 48271) % 2147483647) / 2147483647);

/** Posts and rails along these points. One tall box stands in for them, so that nobody jumps out. */
function fence(model, color, points) {
  points.slice(1).forEach(([toX, toY], index) => {
    const [x, y] = points[index];
    const [length, turn] = [Math.hypot(toX - x, toY - y), (Math.atan2(toY - y, toX - x) * 180) / Math.PI];
    const at = (share, z) => [x + (toX - x) * share, y + (toY - y) * share, z];
    const spans = Math.round(length / 2.5);
    for (let post = 0; post <= spans; post++) model.add('box', color, at(post / spans, 0), [0.16, 0.16, 1.3], { turn, ...drawn });
    for (const z of [0.45, 0.95]) model.add('box', color, at(0.5, z), [length, 0.06, 0.15], { turn, ...drawn });
    model.add('box', color, at(0.5, 0), [length, 0.2, 1.5], { turn, hidden: true });
  });
}

function barn(model, x, y) {
  model.add('box', RED, [x, y, 0], [10, 8, 4], drawn);
  // A box on its edge is the gable, and two slabs are the roof.
  model.add('box', RED, [x, y + 1.9, 2.1], [9.9, 5.4, 3.9], { tilt: 45, ...drawn });
  for (const side of [-1, 1]) model.add('box', ROOF, [x, y + side * 4.7, 3.6], [10.8, 0.25, 5.8], { tilt: side * 54, ...drawn });
  model.add('box', WHITE, [x, y - 4, 0], [3.6, 0.1, 3.2], drawn);
  for (const side of [-1, 1]) model.add('box', RED, [x + side * 0.85, y - 4.05, 0], [1.45, 0.1, 2.95], drawn);
}

function land(model) {
  const [side, post] = [field.halfWidth, gate.halfWidth];
  fence(model, WOOD, [[-post, gate.y], [-side, field.corner], [-side, field.south], [side, field.south], [side, field.corner], [post, gate.y]]);
  fence(model, WHITE, [[-post, gate.y], [-pen.halfWidth, gate.y], [-pen.halfWidth, pen.north], [pen.halfWidth, pen.north], [pen.halfWidth, gate.y], [post, gate.y]]);
  for (const x of [-post, post]) {
    model.add('box', WHITE, [x, gate.y, 0], [0.34, 0.34, 2.3], drawn);
    model.add('box', RED, [x, gate.y, 2.3], [0.48, 0.48, 0.25], drawn);
  }
  model.add('box', DIRT, [0, (gate.y + pen.north) / 2, -1], [2 * pen.halfWidth, pen.north - gate.y, 1.01], drawn);
  for (let step = 0; step < 5; step++) model.add('patch', DIRT, [0.4 * (step % 2), gate.y - 1.9 * step, 0.012], [3 - 0.5 * step, 2 - 0.2 * step, 1], drawn);
  barn(model, -6, pen.north + 6);
  for (const [x, y, z] of [[3, 2.5, 0], [4.7, 2.8, 0], [3.8, 2.6, 1.3], [8, 2.2, 0]]) model.add('barrel', STRAW, [x, pen.north + y, z], [0.85, 0.85, 1.35], drawn);

  for (let tuft = 0; tuft < 260; tuft++) {
    const size = between(0.2, 0.4);
    model.add('tuft', 0x9cb85a, [between(-side, side), between(field.south, field.corner + 2), 0], [size, size, size], { turn: between(0, 360), ...drawn });
  }
  for (let tree = 0; tree < 46; tree++) {
    const [angle, out, size] = [tree * 2.4, between(37, 58), between(1.1, 1.9)];
    const [x, y] = [out * Math.cos(angle), 7 + out * Math.sin(angle)];
    model.add('box', WOOD, [x, y, 0], [0.35 * size, 0.35 * size, 2 * size], drawn);
    model.add('crown', LEAF, [x, y, 1.5 * size], [1.8 * size, 1.8 * size, 3 * size], { turn: between(0, 360), ...drawn });
  }
  for (let hill = 0; hill < 16; hill++) {
    const out = between(105, 130);
    model.add('rock', HILL, [out * Math.cos(hill * 0.393), out * Math.sin(hill * 0.393), -1], [38, 30, between(7, 16)], { turn: hill * 50, ...drawn });
  }
}

/** One leaf of the gate. Its hinge is at the origin, and it reaches along +x. */
function leaf(model) {
  const length = gate.halfWidth - 0.05;
  for (const z of [0.25, 0.65, 1.05]) model.add('box', RED, [length / 2, 0, z], [length, 0.07, 0.17], drawn);
  for (const x of [0.25, length / 2, length - 0.08]) model.add('box', RED, [x, 0, 0.15], [0.15, 0.1, 1.2], drawn);
  model.add('box', RED, [length / 2, 0, 0], [length, 0.15, 1.5], { hidden: true });
}

function bell(model) {
  model.add('box', WOOD, [0, 0, 0], [0.16, 0.16, 2.4]);
  model.add('box', WOOD, [0.3, 0, 2.2], [0.8, 0.1, 0.1], drawn);
  model.add('roof', STRAW, [0.5, 0, 1.75], [0.22, 0.22, 0.47], drawn);
}

for (const make of [land, leaf, bell]) {
  const model = new Model();
  make(model);
  model.save(new URL(`../resources/ranch/stream/${make.name}.gltf`, import.meta.url), 'ranch/modelling/scenery.mjs');
}
