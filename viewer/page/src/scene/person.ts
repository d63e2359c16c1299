// Builds a body's mesh around the skeleton at rest. Sizes are in metres.
import { type InstancedBufferGeometry, Vector3 } from 'three';
import type { Skeleton } from 'whipcord-client';
import { type Binding, Loft, type Paint, type Ring } from './loft';

const [LEATHER, SOLE, LINEN, BRASS, EYE] = [0x5b3a22, 0x2e2119, 0xe8dfc9, 0xd8b24a, 0x1c1614];
const SIDES = ['Right', 'Left'];
const LIMB_JOINTS = ['Arm', 'ForeArm', 'Hand', 'UpLeg', 'Leg', 'Foot'];
const NEEDED = ['Hips', 'Spine', 'Neck', 'Head', ...SIDES.flatMap((side) => LIMB_JOINTS.map((part) => side + part))];

class Tailor {
  readonly loft = new Loft();

  constructor(private readonly skeleton: Skeleton) {}

  joint(name: string): number {
    return this.skeleton.joints.findIndex((joint) => joint.name === name);
  }

  /** A joint's place, moved along the body's axes. */
  at(joint: number, x = 0, y = 0, z = 0): Vector3 {
    return new Vector3(x, y, z).add(new Vector3().fromArray(this.skeleton.joints[joint]?.position ?? [0, 0, 0]));
  }

  /** Makes rings at fractions of the way from one joint to another. */
  bone(from: number, to: number): (share: number, width: number, depth: number, binding?: Binding, paint?: Paint) => Ring {
    return (share, width, depth, binding = from, paint) => ({ centre: this.at(from).lerp(this.at(to), share), radii: [width, depth], binding, paint });
  }

  /** The two joints of the spine that a height lies between. */
  spineAt(height: number): Binding {
    let upper = this.joint('Neck');
    for (let lower = this.skeleton.joints[upper]?.parent; typeof lower === 'number'; lower = this.skeleton.joints[upper]?.parent) {
      const [low, high] = [this.at(lower).z, this.at(upper).z];
      // The shoulders must not turn with the neck.
      if (height >= low) return upper === this.joint('Neck') ? lower : [lower, upper, (height - low) / (high - low)];
      if (lower === this.joint('Hips')) break;
      upper = lower;
    }
    return this.joint('Hips');
  }

  trunk(): void {
    const [hips, neck] = [this.joint('Hips'), this.joint('Neck')];
    const ring = (share: number, width: number, depth: number, paint?: Paint, forward = 0): Ring => {
      const { centre, radii } = this.bone(hips, neck)(share, width, depth);
      return { centre: centre.setY(centre.y + forward), radii, binding: this.spineAt(centre.z), paint };
    };
    this.loft.tube(['tunic', 0.3], [
      ring(-0.16, 0.001, 0.001), ring(-0.27, 0.203, 0.142, ['tunic', 0.55]), ring(-0.21, 0.199, 0.138, 'tunic'), ring(-0.06, 0.186, 0.126),
      ring(0.1, 0.155, 0.11, LEATHER), ring(0.1, 0.161, 0.116), ring(0.2, 0.156, 0.113), ring(0.2, 0.149, 0.106, 'tunic'),
      ring(0.32, 0.155, 0.111, undefined, 0.003), ring(0.5, 0.166, 0.118, undefined, 0.007), ring(0.68, 0.18, 0.124, undefined, 0.008),
      ring(0.82, 0.19, 0.114), ring(0.92, 0.192, 0.096, undefined, -0.004), ring(0.99, 0.14, 0.08, undefined, -0.008),
      ring(1.04, 0.076, 0.068, LINEN, -0.006), ring(1.08, 0.06, 0.06), ring(1.05, 0.001, 0.001),
    ], 14);
    const buckle = ring(0.15, 0, 0, undefined, 0.113);
    this.loft.ball(BRASS, buckle.centre, [0.03, 0.012, 0.026], buckle.binding, 6);
    const throat = this.bone(neck, this.joint('Head'));
    this.loft.tube(['skin', 0.85], [throat(0, 0.052, 0.052), throat(1.3, 0.046, 0.05, this.joint('Head'))], 8);
  }

  head(): void {
    const head = this.joint('Head');
    const ring = (z: number, y: number, width: number, depth: number, paint?: Paint): Ring => ({ centre: this.at(head, 0, y, z), radii: [width, depth], binding: head, paint });
    const ball = (paint: Paint, [x, y, z]: number[], radii: [number, number, number], sides: number): void => this.loft.ball(paint, this.at(head, x, y, z), radii, head, sides);
    this.loft.tube('skin', [
      ring(-0.032, 0.03, 0.001, 0.001), ring(-0.026, 0.042, 0.036, 0.042), ring(0.005, 0.024, 0.066, 0.076), ring(0.055, 0.012, 0.081, 0.094),
      ring(0.11, 0.008, 0.084, 0.097), ring(0.16, 0.006, 0.066, 0.078), ring(0.19, 0.03, 0.001, 0.001),
    ], 12);
    ball('hair', [0, -0.012, 0.118], [0.093, 0.106, 0.092], 12);
    ball('hair', [0, 0.035, 0.158], [0.074, 0.072, 0.045], 8);
    ball('hair', [0, -0.036, 0.066], [0.078, 0.068, 0.075], 8);
    ball('locks', [0, -0.05, 0.03], [0.09, 0.07, 0.115], 8);
    ball('beard', [0, 0.05, -0.004], [0.062, 0.06, 0.046], 8);
    ball(['skin', 0.92], [0, 0.104, 0.058], [0.014, 0.018, 0.022], 6);
    for (const out of [1, -1]) {
      ball(EYE, [0.034 * out, 0.094, 0.086], [0.009, 0.007, 0.011], 6);
      ball(['skin', 0.92], [0.083 * out, 0.008, 0.068], [0.01, 0.016, 0.023], 5);
    }
    this.loft.tube(['hat', 0.7], [
      ring(0.145, 0, 0.001, 0.001), ring(0.14, 0, 0.185, 0.2, 'hat'), ring(0.148, 0, 0.185, 0.2), ring(0.155, 0, 0.099, 0.113, ['hat', 0.3]),
      ring(0.18, 0, 0.096, 0.11, 'hat'), ring(0.24, 0, 0.08, 0.096), ring(0.255, 0, 0.055, 0.07), ring(0.245, 0, 0.001, 0.001),
    ], 14);
  }

  arm(side: string): void {
    const [arm, elbow, wrist] = [this.joint(`${side}Arm`), this.joint(`${side}ForeArm`), this.joint(`${side}Hand`)];
    const [upper, lower] = [this.bone(arm, elbow), this.bone(elbow, wrist)];
    this.loft.ball('tunic', this.at(arm).lerp(this.at(this.joint('Neck')), 0.05).setZ(this.at(arm).z - 0.03), [0.065, 0.066, 0.064], arm);
    this.loft.tube('tunic', [
      upper(0.1, 0.05, 0.06), upper(0.3, 0.06, 0.063), upper(0.55, 0.058, 0.06, arm, ['tunic', 0.55]), upper(0.63, 0.058, 0.06), upper(0.63, 0.048, 0.05, arm, LINEN),
      upper(0.85, 0.046, 0.048), upper(1, 0.046, 0.05, [arm, elbow, 0.5]), lower(0.17, 0.046, 0.048), lower(0.4, 0.042, 0.044, elbow, LEATHER),
      lower(0.4, 0.046, 0.048), lower(0.9, 0.034, 0.037), lower(0.9, 0.026, 0.029, elbow, 'skin'), lower(1.02, 0.025, 0.03, wrist),
      lower(1.16, 0.03, 0.044, wrist), lower(1.34, 0.035, 0.048, wrist), lower(1.46, 0.026, 0.038, wrist), lower(1.5, 0.001, 0.001, wrist),
    ]);
    const thumb = lower(1.22, 0, 0).centre.add(new Vector3(side === 'Right' ? -0.016 : 0.016, 0.04, 0));
    this.loft.ball('skin', thumb, [0.015, 0.017, 0.032], wrist, 6);
  }

  leg(side: string): void {
    const [hip, knee, ankle] = [this.joint(`${side}UpLeg`), this.joint(`${side}Leg`), this.joint(`${side}Foot`)];
    const [thigh, shin] = [this.bone(hip, knee), this.bone(knee, ankle)];
    this.loft.tube('trousers', [
      thigh(-0.14, 0.04, 0.05, this.joint('Hips')), thigh(0.02, 0.076, 0.088, [this.joint('Hips'), hip, 0.6]), thigh(0.25, 0.085, 0.092), thigh(0.6, 0.076, 0.081),
      thigh(0.87, 0.063, 0.067), thigh(1, 0.06, 0.068, [hip, knee, 0.5]), shin(0.13, 0.058, 0.062), shin(0.28, 0.056, 0.06, knee, 0x75502f),
      shin(0.27, 0.068, 0.072), shin(0.42, 0.064, 0.068), shin(0.42, 0.058, 0.062, knee, LEATHER), shin(0.82, 0.044, 0.049), shin(1.06, 0.045, 0.054, ankle),
    ]);
    // The foot reaches down to the floor, however high the ankle is.
    const ring = (y: number, width: number, top: number, bottom: number): Ring =>
      ({ centre: this.at(ankle, 0, y).setZ((top + bottom) / 2), radii: [width, (top - bottom) / 2], binding: ankle });
    const outline: [number, number, number][] = [[-0.068, 0.001, 0.05], [-0.055, 0.04, 0.09], [0, 0.05, 0.125], [0.07, 0.052, 0.095], [0.14, 0.053, 0.07], [0.185, 0.038, 0.055], [0.2, 0.001, 0.03]];
    this.loft.tube(LEATHER, outline.map(([y, width, top]) => ring(y, width, top, 0.004)), 8);
    this.loft.tube(SOLE, outline.map(([y, width]) => ring(y * 1.03, width * 1.08, 0.026, 0)), 6);
  }

  /** For a skeleton that isn't a person's: its capsules, and a rod for each bone. */
  manikin(): void {
    const bones = this.skeleton.joints.flatMap(({ parent }, to) => (parent === null ? [] : [{ from: parent, to, radius: 0.025 }]));
    for (const { from, to, radius } of [...this.skeleton.limbs, ...bones]) {
      const ring = this.bone(from, to);
      this.loft.tube('tunic', [ring(0, radius, radius), ring(1, radius, radius, to)], 8);
      [from, to].forEach((end) => this.loft.ball('tunic', this.at(end), [radius, radius, radius], end, 8));
    }
  }
}

export function makePerson(skeleton: Skeleton): InstancedBufferGeometry {
  const tailor = new Tailor(skeleton);
  if (NEEDED.every((name) => tailor.joint(name) >= 0)) {
    tailor.trunk();
    tailor.head();
    for (const side of SIDES) {
      tailor.arm(side);
      tailor.leg(side);
    }
  } else {
    tailor.manikin();
  }
  return tailor.loft.finish();
}
