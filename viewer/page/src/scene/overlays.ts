// The inspector's skeletons, capsules and tip trails.
import { Color, CylinderGeometry, MeshBasicMaterial, type Scene, SphereGeometry, Vector3 } from 'three';
import { type Figure, JOINT_NUMBERS, type Skeleton, type Triple } from 'whipcord-client';
import { Instances } from './instances';

export interface OverlayChoice {
  skeletons: boolean;
  capsules: boolean;
  trails: boolean;
}

const TRAIL_SECONDS = 0.8;
/** A tip that moves further than this in one frame was teleported, or the origin has moved. */
const LONGEST_STEP = 12;
const [BONE, JOINT, OLD, NEW] = [new Color(0xffffff), new Color(0xffc23d), new Color(0xffb13d), new Color(0xf0280f)];

const [from, to, color] = [new Vector3(), new Vector3(), new Color()];

/** Rods and balls of one material. */
class Shapes {
  readonly rods: Instances;
  readonly balls: Instances;

  constructor(scene: Scene, material: MeshBasicMaterial) {
    this.rods = new Instances(scene, new CylinderGeometry(1, 1, 1, 10, 1, true), material, false);
    this.balls = new Instances(scene, new SphereGeometry(1, 10, 6), material, false);
  }

  clear(): void {
    this.rods.count = this.balls.count = 0;
  }
}

export class Overlays {
  private readonly bones: Shapes;
  private readonly capsules: Shapes;
  private readonly trails: Shapes;
  private tips = new Map<number, { seconds: number; point: Triple }[]>();

  constructor(scene: Scene, private readonly skeleton: Skeleton) {
    const onTop = { transparent: true, depthTest: false, depthWrite: false };
    this.bones = new Shapes(scene, new MeshBasicMaterial(onTop));
    this.capsules = new Shapes(scene, new MeshBasicMaterial({ ...onTop, color: 0x3fe0ff, opacity: 0.25 }));
    this.trails = new Shapes(scene, new MeshBasicMaterial());
  }

  /** A preview supplies its own trail, which stays while the preview is paused. */
  draw(figures: Figure[], choice: OverlayChoice, givenTrail: Triple[] | undefined, seconds: number): void {
    [this.bones, this.capsules, this.trails].forEach((shapes) => shapes.clear());
    const tips: typeof this.tips = new Map();
    for (const { id, joints, held, cord } of figures) {
      const between = (start: number, end: number): [Vector3, Vector3] => [from.fromArray(joints, start * JOINT_NUMBERS), to.fromArray(joints, end * JOINT_NUMBERS)];
      for (const [index, { parent }] of choice.skeletons ? this.skeleton.joints.entries() : []) {
        this.bones.rods.addBetween(...between(parent ?? index, index), 0.006, BONE);
        this.bones.balls.addAt(to, 0.015, JOINT);
      }
      for (const limb of choice.capsules ? this.skeleton.limbs : []) {
        this.capsules.rods.addBetween(...between(limb.from, limb.to), limb.radius);
        [from, to].forEach((end) => this.capsules.balls.addAt(end, limb.radius));
      }
      if (choice.trails && held) {
        const recent = this.tips.get(id)?.filter((tip) => seconds - tip.seconds < TRAIL_SECONDS) ?? [];
        recent.push({ seconds, point: to.fromArray(cord, cord.length - 3).toArray() });
        tips.set(id, recent);
        this.trail(givenTrail ?? recent.map(({ point }) => point));
      }
    }
    this.tips = tips;
  }

  private trail(points: Triple[]): void {
    points.forEach((point, index) => {
      const share = (index + 1) / points.length;
      from.fromArray(points[index - 1] ?? point);
      if (from.distanceTo(to.fromArray(point)) < LONGEST_STEP) this.trails.rods.addBetween(from, to, 0.003 + 0.007 * share, color.lerpColors(OLD, NEW, share));
    });
    this.trails.balls.addAt(to, 0.022, NEW);
  }
}
