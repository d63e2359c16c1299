// Rings, columns and arrows that say where to go. Each shape takes one draw call.
import {
  type BufferGeometry, Color, ConeGeometry, CylinderGeometry, DoubleSide, Float32BufferAttribute, MathUtils, Matrix4, MeshBasicMaterial, RingGeometry, type Scene, Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { MarkerShape } from 'whipcord-client';
import type { Items } from '../items';
import { Instances } from './instances';

const BOBS_A_SECOND = 0.6;

/** Gives each vertex a brightness and an opacity by its place. */
function shaded(geometry: BufferGeometry, shade: (point: Vector3) => [number, number]): BufferGeometry {
  const points = geometry.getAttribute('position');
  const colors = Array.from({ length: points.count }, (_, index) => {
    const [brightness, opacity] = shade(new Vector3().fromBufferAttribute(points, index));
    return [brightness, brightness, brightness, opacity];
  });
  return geometry.setAttribute('color', new Float32BufferAttribute(colors.flat(), 4));
}

/** Each is 1 m wide. The ring has gaps, so that its spin shows. */
const SHAPES: Record<MarkerShape, () => BufferGeometry> = {
  ring: () => shaded(mergeGeometries([0, 1, 2, 3].map((part) => new RingGeometry(0.43, 0.5, 12, 1, (part * Math.PI) / 2, 1.4))), () => [1, 0.85]),
  column: () => shaded(new CylinderGeometry(0.5, 0.5, 2, 32, 1, true).rotateX(Math.PI / 2).translate(0, 0, 1), ({ z }) => [1, 0.55 * (1 - z / 2)]),
  arrow: () => {
    const parts = [new ConeGeometry(0.5, 0.7, 4).rotateZ(Math.PI).translate(0, 0.35, 0), new CylinderGeometry(0.2, 0.2, 0.6, 4).translate(0, 1, 0)];
    return shaded(mergeGeometries(parts).rotateX(Math.PI / 2), ({ x, z }) => [0.7 + 0.2 * z + 0.3 * x, 1]);
  },
};
/** A ring floats this high, so that the ground doesn't cover it. */
const LIFT = 0.04;

const [matrix, size, place, color] = [new Matrix4(), new Vector3(), new Vector3(), new Color()];

export class Markers {
  private readonly batches = new Map<MarkerShape, Instances>();

  constructor(private readonly scene: Scene) {}

  draw(items: Items, origin: Vector3, time: number): void {
    this.batches.forEach((batch) => (batch.count = 0));
    for (const { value: marker, position } of items.all('marker')) {
      place.subVectors(position, origin).z += LIFT + (marker.bob * (1 - Math.cos(2 * Math.PI * BOBS_A_SECOND * time))) / 2;
      matrix.makeRotationZ(MathUtils.degToRad((marker.spin * time) % 360)).scale(size.setScalar(marker.size)).setPosition(place);
      this.batchOf(marker.shape).add(matrix, color.set(marker.color));
    }
  }

  private batchOf(shape: MarkerShape): Instances {
    const isSolid = shape === 'arrow';
    const material = (): MeshBasicMaterial => new MeshBasicMaterial({ vertexColors: true, fog: false, ...(!isSolid && { transparent: true, depthWrite: false, side: DoubleSide, forceSinglePass: true }) });
    const batch = this.batches.get(shape) ?? new Instances(this.scene, SHAPES[shape](), material(), false);
    this.batches.set(shape, batch);
    return batch;
  }
}
