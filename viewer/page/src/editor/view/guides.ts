// What the view draws that players don't see: the grid, the skeleton, the ghosts, the tip's trail, the crack and the selection's box.
import { Box3, Box3Helper, BufferGeometry, Color, CylinderGeometry, LineBasicMaterial, LineSegments, MeshBasicMaterial, type Scene, SphereGeometry, Vector3 } from 'three';
import { type Figure, JOINT_NUMBERS, type Skeleton, type Triple } from 'whipcord-client';
import { Instances } from '../../scene/instances';
import type { Ghost } from '../preview';

const [EARLIER, LATER, BONE, TRAIL, CRACK] = [new Color(0x2f8fff), new Color(0x35e06b), new Color(0xffffff), new Color(0xff7a1a), new Color(0xffe14d)];
/** How far the grid reaches from the character. */
const GRID_METRES = 8;
const [from, to] = [new Vector3(), new Vector3()];

export interface Shown {
  skeleton: Skeleton;
  /** The character whose bones are drawn. */
  figure?: Figure;
  ghosts: Ghost[];
  trail: Triple[];
  crack?: Triple;
  box?: Box3;
  hasGrid: boolean;
}

/** Squares of 1 m. Each side is a line of its own, because some drivers drop a long line that passes behind the camera. */
function makeGrid(): LineSegments {
  const points: Vector3[] = [];
  for (let line = -GRID_METRES; line <= GRID_METRES; line++) {
    for (let at = -GRID_METRES; at < GRID_METRES; at++) points.push(new Vector3(line, at), new Vector3(line, at + 1), new Vector3(at, line), new Vector3(at + 1, line));
  }
  return new LineSegments(new BufferGeometry().setFromPoints(points), new LineBasicMaterial({ color: 0x1f2a17, transparent: true, opacity: 0.4 }));
}

export class Guides {
  private readonly grid = makeGrid();
  private readonly box = new Box3Helper(new Box3(), 0xffa733);
  private readonly bones: Instances;
  private readonly faint: Instances;
  private readonly marks: Instances;

  constructor(scene: Scene) {
    const rod = new CylinderGeometry(1, 1, 1, 8, 1, true);
    this.bones = new Instances(scene, rod, new MeshBasicMaterial({ transparent: true, opacity: 0.85, depthTest: false }), false);
    this.faint = new Instances(scene, rod, new MeshBasicMaterial({ transparent: true, opacity: 0.55, depthWrite: false }), false);
    this.marks = new Instances(scene, new SphereGeometry(1, 12, 8), new MeshBasicMaterial(), false);
    this.grid.position.z = 0.002;
    scene.add(this.grid, this.box);
  }

  draw({ skeleton, figure, ghosts, trail, crack, box, hasGrid }: Shown): void {
    this.bones.count = this.faint.count = this.marks.count = 0;
    this.grid.visible = hasGrid;
    this.box.visible = box !== undefined;
    if (box) this.box.box.copy(box);
    for (const [index, { parent }] of skeleton.joints.entries()) {
      if (parent === null) continue;
      if (figure) this.bones.addBetween(from.fromArray(figure.joints, parent * JOINT_NUMBERS), to.fromArray(figure.joints, index * JOINT_NUMBERS), 0.006, BONE);
      for (const { joints, isLater } of ghosts) this.line([joints[parent] ?? [0, 0, 0], joints[index] ?? [0, 0, 0]], 0.018, isLater ? LATER : EARLIER);
    }
    for (const { cord, isLater } of ghosts) this.line(cord, 0.007, isLater ? LATER : EARLIER);
    this.line(trail, 0.006, TRAIL);
    if (crack) this.marks.addAt(to.fromArray(crack), 0.035, CRACK);
  }

  private line(points: Triple[], radius: number, color: Color): void {
    points.forEach((point, index) => index > 0 && this.faint.addBetween(from.fromArray(points[index - 1] ?? point), to.fromArray(point), radius, color));
  }
}
