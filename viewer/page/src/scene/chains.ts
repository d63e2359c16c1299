// Chains, link by link.
import { type BufferGeometry, Matrix4, MeshPhongMaterial, type Scene, TorusGeometry, Vector3 } from 'three';
import type { Figure, Rope } from 'whipcord-client';
import { Instances } from './instances';
import { Path, carry, nearestDistance } from './path';

/** The distance from one link to the next, in widths of the chain. */
const PITCH = 1.15;
const WIRE = 0.15;
const LEAST_WIDTH = 0.036;
/** A long or distant chain has fewer and longer links. */
const [MAX_NEAR_LINKS, MAX_FAR_LINKS, NEAR_METRES] = [600, 40, 20];

/** Makes a link that is 1 wide, lies along y, and reaches round the wire of its neighbours. */
function makeLink(): BufferGeometry {
  const ring = new TorusGeometry(0.5 - WIRE, WIRE, 5, 10);
  const points = ring.getAttribute('position');
  const stretch = PITCH / 2 + WIRE - (0.5 - WIRE);
  for (let index = 0; index < points.count; index++) {
    const y = points.getY(index);
    points.setY(index, y + (Math.abs(y) < 1e-4 ? 0 : Math.sign(y) * stretch));
  }
  return ring;
}

const [from, to, along, across, over, size] = [new Vector3(), new Vector3(), new Vector3(), new Vector3(), new Vector3(), new Vector3()];
const matrix = new Matrix4();

export class Chains {
  private readonly links: Instances;
  private readonly path = new Path();

  constructor(scene: Scene) {
    this.links = new Instances(scene, makeLink(), new MeshPhongMaterial({ color: 0x7f8791, specular: 0xcccccc, shininess: 40 }), true);
  }

  draw(figures: Figure[], ropes: Rope[], eye: Vector3): void {
    this.links.count = 0;
    for (const { held, cord } of figures) {
      if (held?.kind === 'Chain') this.chain(cord.subarray(3), held.thickness, eye);
    }
    for (const { kind, thickness, cord } of ropes) {
      if (kind === 'Chain') this.chain(cord, thickness, eye);
    }
  }

  private chain(points: Float32Array, thickness: number, eye: Vector3): void {
    const { links, path } = this;
    path.lay(points, 2);
    const width = Math.max(thickness * 1.15, LEAST_WIDTH);
    const most = nearestDistance(points, eye) < NEAR_METRES ? MAX_NEAR_LINKS : MAX_FAR_LINKS;
    // Links are placed from the start at a fixed spacing, so that they don't slide when the curve's length changes a
    // little.
    const pitch = Math.max(width * PITCH, Math.ceil(path.length) / most);
    across.set(0.36, 0.48, 0.8);
    to.copy(path.point(0));
    for (let link = 0; (link + 0.5) * pitch < path.length; link++) {
      from.copy(to);
      along.subVectors(path.at((link + 1) * pitch, to), from).normalize();
      over.crossVectors(carry(across, along), along);
      links.add(matrix.makeBasis(across, along, over).scale(size.set(width, pitch / PITCH, width)).setPosition(from.lerp(to, 0.5)));
      across.copy(over);
    }
  }
}
