// Whips and ropes.
import { Color, type Scene, Vector3 } from 'three';
import type { Figure, Rope } from 'whipcord-client';
import { Path, nearestDistance } from './path';
import { Tubes } from './tubes';

const [GRIP, BRASS, HEMP] = [new Color(0x4a2a18), new Color(0xffd36b), new Color(0xfce9bd)];
const [THONG, FALL, CRACKER] = [new Color(0x7d4422), new Color(0xb9824e), new Color(0xfff3da)];

/** A whip's handle: the share of the way from the hand to its tip, the radius in metres, and the colour. */
const HANDLE: [number, number, Color][] = [
  [-0.23, 0.016, BRASS], [-0.19, 0.026, BRASS], [-0.15, 0.024, BRASS], [-0.13, 0.017, BRASS], [-0.13, 0.017, GRIP], [0.36, 0.018, GRIP],
  [0.36, 0.021, BRASS], [0.42, 0.021, BRASS], [0.42, 0.016, GRIP], [0.93, 0.016, GRIP], [0.93, 0.019, BRASS], [1, 0.019, BRASS], [1, 0.015, THONG],
];
/** A lash is never drawn thinner than this share of its distance from the camera, which is about a pixel across. */
const LEAST_RADIUS = 0.0007;

const [hand, start, along, centre] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];

export class Cords {
  private readonly tubes: Tubes;
  private readonly path = new Path();

  constructor(scene: Scene) {
    this.tubes = new Tubes(scene);
  }

  draw(figures: Figure[], ropes: Rope[], eye: Vector3): void {
    for (const { held, cord } of figures) {
      if (!held || held.kind === 'Chain') continue;
      const distance = hand.fromArray(cord).distanceTo(eye);
      const [radius, least] = [held.thickness / 2, this.lay(cord.subarray(3), distance)];
      if (held.kind === 'Whip') {
        this.handle(start.fromArray(cord, 3));
        const taper = (share: number): number => Math.max(radius * (0.3 + 1.3 * (1 - share) ** 1.2), least);
        this.lash(taper, (share) => (share < 0.78 ? THONG : share < 0.92 ? FALL : CRACKER), 0.03);
      } else {
        this.rope(hand, radius, least);
      }
    }
    for (const { kind, thickness, cord } of ropes) {
      if (kind === 'Rope') this.rope(start.fromArray(cord), thickness / 2, this.lay(cord, nearestDistance(cord, eye)));
    }
    this.tubes.flush();
  }

  /** Lays the path for a cord at this distance from the camera, and returns the least radius to draw it with. */
  private lay(points: Float32Array, distance: number): number {
    this.path.lay(points, distance < 10 ? 4 : distance < 25 ? 2 : 1);
    return Math.min(distance, 25) * LEAST_RADIUS;
  }

  private rope(from: Vector3, radius: number, least: number): void {
    this.tubes.begin(from, along.subVectors(this.path.point(1), from).normalize(), HEMP);
    this.lash(() => Math.max(radius * 1.2, least), () => HEMP, 3.5 * radius);
  }

  private handle(tip: Vector3): void {
    along.subVectors(tip, hand).normalize();
    this.tubes.begin(centre.lerpVectors(hand, tip, -0.24), along, BRASS);
    for (const [share, radius, color] of HANDLE) this.tubes.ring(centre.lerpVectors(hand, tip, share), along, radius, color, share * 16);
  }

  /** Continues a tube along the path, and ends it. A strand winds round once in `pitch` metres. */
  private lash(radiusAt: (share: number) => number, colorAt: (share: number) => Color, pitch: number): void {
    const { path, tubes } = this;
    for (let index = 0; index < path.count; index++) {
      const share = index / (path.count - 1);
      along.subVectors(path.point(index + 1), path.point(index - 1)).normalize();
      tubes.ring(path.point(index), along, radiusAt(share), colorAt(share), path.distance(index) / pitch);
    }
    tubes.ring(path.point(path.count), along, 0, colorAt(1), path.length / pitch);
  }
}
