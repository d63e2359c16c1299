// Makes the skinned cattle and their clips: node examples/ranch/modelling/cattle.mjs
import { SkinnedModel } from '../../modelling/skinned.mjs';

const [PINK, IVORY, BLACK] = [0xd99a8c, 0xf0e6c8, 0x201c1a];
const BREEDS = {
  brown: { hide: 0x94502a, patch: 0xf3ead8, horns: 0.12, girth: 1 },
  pied: { hide: 0xf3ead8, patch: 0x6b4a36, horns: 0.1, girth: 1 },
  bull: { hide: 0x34302f, patch: 0x45403e, horns: 0.34, girth: 1.18 },
};
/** Each leg's name, the joint that carries it, its place, and when in a stride it swings. */
const LEGS = [['FrontLeft', 'Spine', 1, 0.4, 0], ['FrontRight', 'Spine', -1, 0.4, 0.5], ['BackLeft', 'Hips', 1, -0.45, 0.5], ['BackRight', 'Hips', -1, -0.45, 0]];

function build(model, { hide, patch, horns, girth }) {
  model.joint('Hips', '', [0, 0.85, -0.4]);
  model.joint('Spine', 'Hips', [0, 0.88, 0.3]);
  model.joint('Neck', 'Spine', [0, 1, 0.55]);
  model.joint('Tail', 'Hips', [0, 1.1, -0.68]);
  model.part('Hips', 'crown', hide, [0, 0.86, -0.78], [0, 0.84, 0.35], [0.37 * girth, 0.36 * girth]);
  model.part('Spine', 'crown', hide, [0, 0.9, 0.72], [0, 0.84, -0.4], [0.36 * girth, 0.38 * girth]);
  model.part('Neck', 'rod', hide, [0, 0.95, 0.45], [0, 1.1, 0.82], [0.18 * girth, 0.2 * girth]);
  model.part('Neck', 'box', patch, [0, 1.17, 0.74], [0, 1.06, 1.08], [0.3, 0.32]);
  model.part('Neck', 'box', PINK, [0, 1.03, 1.06], [0, 0.99, 1.19], [0.28, 0.22]);
  model.part('Tail', 'rod', hide, [0, 1.1, -0.68], [0, 0.6, -0.82], [0.025, 0.025]);
  model.part('Tail', 'flame', patch, [0, 0.64, -0.81], [0, 0.38, -0.85], [0.06, 0.06]);
  for (const out of [-1, 1]) {
    model.part('Neck', 'cone', IVORY, [0.12 * out, 1.3, 0.82], [(0.16 + horns) * out, 1.36 + 0.7 * horns, 0.88], [0.03 + horns / 10, 0.03 + horns / 10]);
    model.part('Neck', 'flame', hide, [0.14 * out, 1.21, 0.78], [0.36 * out, 1.19, 0.74], [0.03, 0.07]);
    model.part('Neck', 'box', girth > 1 ? IVORY : BLACK, [0.13 * out, 1.18, 0.97], [0.16 * out, 1.18, 0.97], [0.055, 0.055]);
    model.part(out > 0 ? 'Hips' : 'Spine', 'rock', patch, [0.2 * out * girth, 0.93, -0.24 * out], [0.39 * out * girth, 1.02, -0.24 * out], [0.2, 0.24]);
  }
  for (const [name, parent, out, z] of LEGS) {
    const x = 0.19 * out * girth;
    model.joint(name, parent, [x, 0.75, z]);
    model.joint(`${name}Knee`, name, [x, 0.36, z]);
    model.limb(name, `${name}Knee`, hide, 0.095);
    model.part(`${name}Knee`, 'rod', patch, [x, 0.38, z], [x, 0.08, z], [0.065, 0.065]);
    model.part(`${name}Knee`, 'box', BLACK, [x, 0, z + 0.01], [x, 0.09, z + 0.01], [0.14, 0.15]);
  }
  model.mesh('Hide');
}

/** A stride that swings the legs by `degrees`, with the tail lifted by `tail`. */
const stride = (degrees, tail) => (angle) => {
  const pose = { shift: [0, (-degrees * Math.sin(angle) ** 2) / 600, 0], Neck: [(degrees / 5) * Math.sin(2 * angle), 0, 0], Tail: [tail, 0, 14 * Math.sin(angle)] };
  for (const [name, , , , delay] of LEGS) {
    const phase = angle + 2 * Math.PI * delay;
    const lift = Math.max(Math.cos(phase), 0);
    Object.assign(pose, { [name]: [-degrees * (Math.sin(phase) + lift / 2), 0, 0], [`${name}Knee`]: [1.7 * degrees * lift, 0, 0] });
  }
  return pose;
};

for (const [name, breed] of Object.entries(BREEDS)) {
  const model = new SkinnedModel();
  build(model, breed);
  model.clip('Idle', 6, (angle) => ({ Neck: [30 + 38 * Math.tanh(3 * Math.sin(angle)), 8 * Math.sin(2 * angle), 0], Tail: [0, 0, 25 * Math.sin(3 * angle)] }));
  model.clip('Walk', 1.1, stride(20, 0));
  model.clip('Run', 0.5, stride(38, 60));
  model.save(new URL(`../resources/ranch/stream/${name}.gltf`, import.meta.url), 'ranch/modelling/cattle.mjs');
}
