// Builds one skinned shape out of tubes, each a run of oval rings.
import { Color, Float32BufferAttribute, InstancedBufferGeometry, Vector3 } from 'three';
import { TINTS, type Tint } from './looks';

/** A tint, a tint and a shade of it, or a colour that every body shares. */
export type Paint = Tint | [Tint, number] | number;

/** The joint that a ring follows, or two joints and the skinning weight of the second. */
export type Binding = number | [number, number, number];

export interface Ring {
  centre: Vector3;
  /** Half its width, and half its depth. */
  radii: [number, number];
  binding: Binding;
  /** The paint from this ring onward. A change of paint makes a sharp edge. */
  paint?: Paint;
}

const [FORWARD, UP] = [new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

export class Loft {
  private readonly positions: number[] = [];
  private readonly colors: number[] = [];
  /** For each vertex: two joints, the weight of the second, and the tint. */
  private readonly rigs: number[] = [];
  private readonly triangles: number[] = [];

  /**
   * Adds a tube. Its rings are perpendicular to the line from the first to the last. Their depth is along y, or along z
   * if that line is y.
   */
  tube(paint: Paint, rings: Ring[], sides = 10): void {
    const along = new Vector3().subVectors(rings.at(-1)?.centre ?? UP, rings[0]?.centre ?? UP).normalize();
    const across = new Vector3().crossVectors(Math.abs(along.y) > 0.9 ? UP : FORWARD, along).normalize();
    const deep = new Vector3().crossVectors(along, across);
    rings.forEach((ring, index) => {
      this.ring(ring, paint, across, deep, sides);
      const start = this.positions.length / 3 - 2 * sides;
      for (let side = 0; index > 0 && side < sides; side++) {
        const [a, b] = [start + side, start + ((side + 1) % sides)];
        this.triangles.push(a, b, b + sides, a, b + sides, a + sides);
      }
      if (ring.paint !== undefined) this.ring(ring, (paint = ring.paint), across, deep, sides);
    });
  }

  ball(paint: Paint, centre: Vector3, [x, y, z]: [number, number, number], binding: Binding, sides = 10): void {
    const steps = Math.ceil(sides * 0.6);
    const ring = (_: unknown, step: number): Ring => {
      const [sin, cos] = [Math.sin((Math.PI * step) / steps), Math.cos((Math.PI * step) / steps)];
      return { centre: centre.clone().addScaledVector(UP, -z * cos), radii: [x * sin + 1e-4, y * sin + 1e-4], binding };
    };
    this.tube(paint, Array.from({ length: steps + 1 }, ring), sides);
  }

  finish(): InstancedBufferGeometry {
    const geometry = new InstancedBufferGeometry();
    geometry.setAttribute('position', new Float32BufferAttribute(this.positions, 3));
    geometry.setAttribute('color', new Float32BufferAttribute(this.colors, 3));
    geometry.setAttribute('rig', new Float32BufferAttribute(this.rigs, 4));
    geometry.setIndex(this.triangles).computeVertexNormals();
    return geometry;
  }

  private ring({ centre, radii, binding }: Ring, paint: Paint, across: Vector3, deep: Vector3, sides: number): void {
    const [tint, shade]: [Tint, number] = Array.isArray(paint) ? paint : [typeof paint === 'string' ? paint : 'plain', 1];
    const color = new Color(typeof paint === 'number' ? paint : 0xffffff).multiplyScalar(shade);
    for (let side = 0; side < sides; side++) {
      const angle = (2 * Math.PI * side) / sides;
      const point = centre.clone().addScaledVector(across, radii[0] * Math.sin(-angle)).addScaledVector(deep, radii[1] * Math.cos(angle));
      this.positions.push(...point);
      this.colors.push(...color);
      this.rigs.push(...(Array.isArray(binding) ? binding : [binding, binding, 0]), TINTS.indexOf(tint));
    }
  }
}
