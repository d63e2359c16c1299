// Makes the guard, his cloak and his hound: node examples/showcase/modelling/watch.mjs
import { SkinnedModel } from '../../modelling/skinned.mjs';

const [STEEL, MAIL, BLUE, LEATHER, SKIN, GOLD, RED, DARK, FUR, PALE] = [0xb9c0c9, 0x7d848e, 0x35558f, 0x5b3a22, 0xe2ad88, 0xd8b24a, 0xa8322a, 0x2a2320, 0xa56f3c, 0xe6d3b0];
const SIDES = [['Left', 1], ['Right', -1]];
const { sin, cos, max, PI } = Math;

function person(model) {
  [['Hips', 0.95], ['Spine', 1.08], ['Chest', 1.28], ['Neck', 1.5], ['Head', 1.58]].forEach(([name, y], index, all) => model.joint(name, all[index - 1]?.[0], [0, y, 0]));
  for (const [side, out] of SIDES) {
    const chain = (first, joints) => joints.forEach(([name, x, y, z], index) => model.joint(side + name, index ? side + joints[index - 1][0] : first, [out * x, y, z]));
    chain('Chest', [['Shoulder', 0.06, 1.44, 0], ['Arm', 0.21, 1.44, 0], ['ForeArm', 0.49, 1.44, -0.01], ['Hand', 0.74, 1.44, 0]]);
    chain('Hips', [['UpLeg', 0.1, 0.92, 0], ['Leg', 0.1, 0.5, 0.015], ['Foot', 0.1, 0.08, 0], ['ToeBase', 0.1, 0.02, 0.13]]);
  }
}

function guard(model) {
  person(model);
  const upright = (joint, shape, color, low, high, size, z = 0, x = 0) => model.part(joint, shape, color, [x, low, z], [x, high, z], size);
  upright('Hips', 'barrel', BLUE, 0.74, 1.08, [0.21, 0.15]);
  upright('Hips', 'rod', LEATHER, 1.02, 1.08, [0.195, 0.145]);
  upright('Spine', 'barrel', BLUE, 1.05, 1.3, [0.185, 0.135]);
  upright('Chest', 'barrel', STEEL, 1.2, 1.5, [0.215, 0.15]);
  upright('Neck', 'rod', MAIL, 1.47, 1.6, [0.07, 0.07]);
  upright('Head', 'barrel', SKIN, 1.56, 1.77, [0.095, 0.105], 0.01);
  upright('Head', 'box', LEATHER, 1.615, 1.635, [0.09, 0.03], 0.105);
  for (const [side, out] of SIDES) {
    upright('Head', 'box', DARK, 1.675, 1.695, [0.02, 0.02], 0.103, 0.036 * out);
    upright(`${side}Arm`, 'crown', STEEL, 1.35, 1.53, [0.1, 0.1], 0, 0.23 * out);
    model.limb(`${side}Arm`, `${side}ForeArm`, MAIL, 0.058);
    model.limb(`${side}ForeArm`, `${side}Hand`, LEATHER, 0.048);
    model.part(`${side}Hand`, 'crown', SKIN, [0.72 * out, 1.44, 0], [0.86 * out, 1.44, 0], [0.04, 0.05]);
    model.limb(`${side}UpLeg`, `${side}Leg`, MAIL, 0.08);
    upright(`${side}Leg`, 'crown', STEEL, 0.42, 0.58, [0.078, 0.085], 0.02, 0.1 * out);
    model.limb(`${side}Leg`, `${side}Foot`, LEATHER, 0.062);
    upright(`${side}Foot`, 'box', DARK, 0, 0.09, [0.11, 0.26], 0.06, 0.1 * out);
  }
  model.mesh('Body', { stout: ([x, y, z]) => (y > 0.8 && y < 1.3 ? [0.2 * x, 0, 0.5 * max(z, 0)] : [0, 0, 0]) });
  upright('Head', 'roof', STEEL, 1.715, 1.87, [0.175, 0.185]);
  upright('Head', 'flame', RED, 1.85, 1.97, [0.025, 0.06]);
  model.mesh('Helmet');

  const arms = (swing, bend) => ({ LeftArm: [swing, 0, -78], RightArm: [-swing, 0, 78], LeftForeArm: [0, -bend, 0], RightForeArm: [0, bend, 0] });
  const gait = (reach, lift, bend) => (turn) => ({
    shift: [0, (cos(2 * turn) - 1) * reach / 1500, 0], Spine: [reach / 8, 5 * sin(turn), 0], ...arms(reach * sin(turn), bend),
    ...Object.fromEntries(SIDES.flatMap(([side, out]) => [
      [`${side}UpLeg`, [-reach * out * sin(turn) - 0.4 * lift * max(out * cos(turn), 0), 0, 0]], [`${side}Leg`, [lift * max(out * cos(turn), 0), 0, 0]],
    ])),
  });
  model.clip('Idle', 3, (turn) => ({ Chest: [1.5 * sin(turn), 0, 0], Head: [0, 14 * sin(turn), 0], ...arms(0, 12) }));
  model.clip('Walk', 1.05, gait(25, 45, 15));
  model.clip('Run', 0.7, gait(42, 85, 80));
  model.clip('Wave', 1.6, (turn) => ({ ...arms(0, 12), RightArm: [0, 0, 78 - 100 * sin(turn / 2) ** 0.4], RightForeArm: [0, 0, (-65 + 22 * sin(3 * turn)) * sin(turn / 2)] }));
}

/** It has a skeleton of its own, whose names bind it to any humanoid. */
function cloak(model) {
  person(model);
  const COLUMNS = 7;
  const rows = [[1.53, 0.1, 0.1, 'Chest'], [1.47, 0.26, 0.18, 'Chest'], [1.2, 0.26, 0.2, 'Chest', 'Spine'], [0.92, 0.28, 0.23, 'Hips'], [0.5, 0.33, 0.33]];
  const vertices = rows.flatMap(([y, width, depth, ...joints]) => Array.from({ length: COLUMNS }, (_, column) => {
    const [angle, fold] = [PI * (0.06 + (0.88 * column) / (COLUMNS - 1)), 1 + (column % 2) * 0.12 * (1.5 - y)];
    const leg = [['Hips', 'LeftUpLeg'], ['Hips'], ['Hips', 'RightUpLeg']][1 + Math.sign(column - (COLUMNS - 1) / 2)];
    return [[fold * width * cos(angle), y, -fold * depth * sin(angle)], ...(joints.length > 0 ? joints : leg)];
  }));
  const corners = vertices.slice(COLUMNS).flatMap((_, a) => ((a + 1) % COLUMNS ? [a, a + COLUMNS, a + 1, a + 1, a + COLUMNS, a + COLUMNS + 1] : []));
  model.surface(RED, vertices, corners);
  model.part('Chest', 'rod', GOLD, [0, 1.49, 0], [0, 1.525, 0], [0.115, 0.11]);
  model.mesh('Cloak');
}

function hound(model) {
  const joints = [['Rump', '', 0.5, -0.25], ['Withers', 'Rump', 0.52, 0.22], ['Skull', 'Withers', 0.72, 0.42], ['Tail', 'Rump', 0.56, -0.36]];
  joints.forEach(([name, parent, y, z]) => model.joint(name, parent, [0, y, z]));
  const along = (joint, shape, color, [y, z], [toY, toZ], size, x = 0) => model.part(joint, shape, color, [x, y, z], [x, toY, toZ], size);
  along('Rump', 'crown', FUR, [0.5, -0.42], [0.52, 0.15], [0.12, 0.12]);
  along('Withers', 'crown', FUR, [0.51, -0.15], [0.5, 0.4], [0.135, 0.15]);
  along('Withers', 'rod', PALE, [0.5, 0.25], [0.72, 0.42], [0.075, 0.075]);
  along('Withers', 'rod', RED, [0.625, 0.347], [0.65, 0.366], [0.085, 0.085]);
  along('Skull', 'crown', FUR, [0.75, 0.32], [0.74, 0.56], [0.085, 0.085]);
  along('Skull', 'box', PALE, [0.72, 0.5], [0.71, 0.65], [0.07, 0.07]);
  along('Skull', 'box', DARK, [0.73, 0.64], [0.73, 0.665], [0.04, 0.035]);
  along('Tail', 'flame', FUR, [0.55, -0.35], [0.74, -0.6], [0.04, 0.04]);
  const legs = SIDES.flatMap(([side, out]) => [[`Fore${side}`, 'Withers', out, 0.24, out], [`Hind${side}`, 'Rump', out, -0.27, -out]]);
  for (const [name, parent, out, z] of legs) {
    [[name, parent, 0.47], [`${name}Shank`, name, 0.24], [`${name}Paw`, `${name}Shank`, 0.02]].forEach(([joint, above, y]) => model.joint(joint, above, [0.08 * out, y, z]));
    model.limb(name, `${name}Shank`, FUR, 0.045);
    model.limb(`${name}Shank`, `${name}Paw`, FUR, 0.03);
    along(`${name}Paw`, 'box', PALE, [0, z + 0.015], [0.045, z + 0.015], [0.06, 0.09], 0.08 * out);
  }
  for (const [, out] of SIDES) {
    along('Skull', 'cone', LEATHER, [0.79, 0.4], [0.91, 0.38], [0.035, 0.025], 0.05 * out);
    along('Skull', 'box', DARK, [0.77, 0.5], [0.77, 0.525], [0.02, 0.02], 0.042 * out);
  }
  model.mesh('Hound');

  const gait = (reach) => (turn) => ({
    shift: [0, (cos(2 * turn) - 1) * reach / 1400, 0], Tail: [0, 15 * sin(turn), 0],
    ...Object.fromEntries(legs.flatMap(([name, , , , pair]) => [[name, [-reach * pair * sin(turn) - reach * max(pair * cos(turn), 0) / 2, 0, 0]], [`${name}Shank`, [1.8 * reach * max(pair * cos(turn), 0), 0, 0]]])),
  });
  model.clip('Idle', 2, (turn) => ({ Tail: [0, 35 * sin(4 * turn), 0], Skull: [4 * sin(2 * turn), 15 * sin(turn), 0] }));
  model.clip('Walk', 0.7, gait(26));
  model.clip('Run', 0.4, gait(46));
}

for (const make of [guard, cloak, hound]) {
  const model = new SkinnedModel();
  make(model);
  model.save(new URL(`../resources/watch/stream/${make.name}.gltf`, import.meta.url), 'showcase/modelling/watch.mjs');
}
