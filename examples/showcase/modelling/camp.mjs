// Makes the models that the camp resource streams: node examples/showcase/modelling/camp.mjs
// The ground from 9 to 12.5 m from the fire stays clear, for the demo's bots to go round.
import { Model } from '../../modelling/gltf.mjs';

const [WOOD, PLANK, STONE, CANVAS, RED, BLUE, DARK] = [0x7d5a3c, 0xb58a58, 0x8f9096, 0xefe4c8, 0xb8402f, 0x2f6f9f, 0x2e2620];

let seed = 11;
const random = (least, most) => least + ((most - least) * (seed = (seed * 16807) % 2147483647)) / 2147483647;
const round = (degrees, radius, z = 0) => [radius * Math.cos((degrees * Math.PI) / 180), radius * Math.sin((degrees * Math.PI) / 180), z];
const isInYard = ([x, y]) => x > -9 && x < 10 && y > -25 && y < -12;
const above = ([x, y], z) => [x, y, z];

function camp(model) {
  for (const [layer, [color, radius]] of [[0xa5a366, 6.1], [0xc2ab7a, 5.5], [0xcbb587, 3.1], [0xa89572, 1.05], [0x4d423a, 0.6]].entries()) {
    model.add('patch', color, [0, 0, 0.001 * (layer + 1)], [radius, radius, 1], { turn: 50 * layer, solid: false });
  }
  for (let pebble = 0; pebble < 36; pebble++) {
    const size = random(0.03, 0.08);
    model.add('rock', 0xb3a48a, round(pebble * 137.5, random(1.2, 5.8)), [size, 0.8 * size, 0.7 * size], { turn: random(0, 360), solid: false });
  }
  for (let tuft = 0; tuft < 70; tuft++) {
    const size = random(0.16, 0.3);
    model.add('tuft', 0x93b052, round(tuft * 137.5, tuft % 3 ? random(5.6, 8.6) : random(8.6, 18)), [size, size, size], { turn: random(0, 360), solid: false });
  }
  for (let angle = 0; angle < 360; angle += 30) model.add('rock', STONE, round(angle, 0.66), [0.17, 0.14, random(0.13, 0.21)], { turn: random(0, 360) });
  for (let angle = 0; angle < 360; angle += 60) {
    model.add('rod', WOOD, round(angle, 0.46, 0.03), [0.05, 0.05, 0.6], { turn: angle - 90, tilt: 52 });
    model.add('flame', angle % 120 ? 0xff7a1f : 0xff5214, round(angle + 30, 0.16, 0.05), [0.15, 0.15, random(0.45, 0.7)], { turn: angle, glows: true });
  }
  model.add('flame', 0xffc23d, [0, 0, 0.1], [0.2, 0.2, 0.9], { glows: true });
  // Logs to sit on.
  for (const angle of [5, 75, 140]) model.add('rod', WOOD, round(angle + 21, 2.1, 0.17), [0.18, 0.18, 1.5], { turn: angle, tilt: 90 });

  for (const [angle, color] of [[62, BLUE], [101, RED], [143, BLUE], [215, RED], [335, RED]]) {
    const at = round(angle, 15);
    model.add('wall', CANVAS, at, [2, 2, 1.9], { turn: angle });
    model.add('roof', color, above(at, 1.8), [2.15, 2.15, 1.9], { turn: angle });
    model.add('rod', WOOD, above(at, 3.5), [0.03, 0.03, 0.9]);
    model.add('box', color, [at[0] + 0.3, at[1], 4.05], [0.6, 0.02, 0.3]);
    model.add('box', DARK, round(angle, 13.13), [0.8, 0.1, 1.65], { turn: angle + 90, tilt: 3.4 });
    model.add('barrel', WOOD, round(angle + 11, 13.7), [0.36, 0.36, 0.9]);
    model.add('box', PLANK, round(angle - 12, 13.9), [0.8, 0.8, 0.7], { turn: random(0, 90) });
    model.add('box', PLANK, round(angle - 12, 13.9, 0.7), [0.5, 0.5, 0.45], { turn: random(0, 90) });
  }
}

function woods(model) {
  for (let tree = 0; tree < 70; tree++) {
    const [at, size, turn] = [round(tree * 137.5, 19 + 26 * (tree / 70) ** 1.3), random(0.8, 1.35), random(0, 360)];
    if (isInYard(at)) continue;
    model.add('rod', WOOD, at, [0.2 * size, 0.2 * size, 1.9 * size]);
    if (tree % 4 === 3) model.add('crown', tree % 8 === 3 ? 0xcf9b3a : 0x7fa046, above(at, 1.6 * size), [1.7 * size, 1.7 * size, 2.9 * size], { turn });
    else model.add('pine', tree % 2 ? 0x3f6f47 : 0x4f8050, above(at, size), [1.6 * size, 1.6 * size, 4.6 * size], { turn });
  }
  for (let rock = 0; rock < 12; rock++) {
    const [size, at, turn] = [random(0.4, 1), round(rock * 30 + 20, random(17.5, 21)), random(0, 360)];
    if (!isInYard(at)) model.add('rock', STONE, at, [size, 0.8 * size, size], { turn });
  }
  for (let angle = 0; angle < 360; angle += 24) model.add('rock', 0x6f9460, round(angle, random(105, 130), -1), [36, 30, random(7, 15)], { turn: angle });
}

function post(model) {
  model.add('rock', STONE, [0, 0, 0], [0.26, 0.24, 0.2]);
  model.add('rod', WOOD, [0, 0, 0], [0.055, 0.055, 3]);
  model.add('cone', 0xd8b24a, [0, 0, 3], [0.07, 0.07, 0.22]);
  model.add('rod', WOOD, [-0.07, 0.42, 2.8], [0.03, 0.03, 0.84], { tilt: 90 });
  model.add('box', RED, [-0.07, 0, 1.55], [0.02, 0.66, 1.25]);
  model.add('box', CANVAS, [-0.07, 0, 1.68], [0.03, 0.66, 0.07]);
  model.add('box', CANVAS, [-0.07, 0.11, 2.15], [0.03, 0.3, 0.3], { tilt: 45 });
}

for (const make of [camp, woods, post]) {
  const model = new Model();
  make(model);
  model.save(new URL(`../resources/camp/stream/objects/camp/${make.name}.gltf`, import.meta.url), 'showcase/modelling/camp.mjs');
}
