// Any number of copies of one shape, in one draw call.
import {
  type BufferGeometry, type Color, DynamicDrawUsage, InstancedBufferAttribute, InstancedMesh, type Material, Matrix4, type Object3D, Quaternion, Vector3,
} from 'three';

const [Y, way, middle, size] = [new Vector3(0, 1, 0), new Vector3(), new Vector3(), new Vector3()];
const [turn, between] = [new Quaternion(), new Matrix4()];

export class Instances {
  private mesh: InstancedMesh;

  constructor(
    private readonly parent: Object3D,
    private readonly geometry: BufferGeometry,
    private readonly material: Material,
    private readonly isSolid: boolean,
  ) {
    this.mesh = this.makeMesh(4);
    this.count = 0;
  }

  get count(): number {
    return this.mesh.count;
  }

  /** The number of copies that are drawn. */
  set count(count: number) {
    this.mesh.count = count;
    this.mesh.visible = count > 0;
  }

  /** Give every copy a colour, or none. */
  set(index: number, matrix: Matrix4, color?: Color): void {
    if (index >= this.mesh.instanceMatrix.count) this.grow(2 * index);
    this.mesh.setMatrixAt(index, matrix);
    this.mesh.instanceMatrix.needsUpdate = true;
    if (color) this.mesh.setColorAt(index, color);
    if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
  }

  add(matrix: Matrix4, color?: Color): void {
    this.set(this.count, matrix, color);
    this.count++;
  }

  /** Adds a copy that reaches from one point to another. The shape must have a radius of 1, be 1 long in y, and be centred. */
  addBetween(from: Vector3, to: Vector3, radius: number, color?: Color): void {
    const length = way.subVectors(to, from).length();
    turn.setFromUnitVectors(Y, length > 0 ? way.divideScalar(length) : Y);
    this.add(between.compose(middle.lerpVectors(from, to, 0.5), turn, size.set(radius, length, radius)), color);
  }

  /** Adds a copy at a point. The shape must have a radius of 1. */
  addAt(centre: Vector3, radius: number, color?: Color): void {
    this.add(between.makeScale(radius, radius, radius).setPosition(centre), color);
  }

  /** Frees the copies. The geometry and the material are left for their owner to free. */
  dispose(): void {
    this.mesh.removeFromParent();
    this.mesh.dispose();
  }

  private makeMesh(capacity: number): InstancedMesh {
    const mesh = new InstancedMesh(this.geometry, this.material, capacity);
    mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    mesh.castShadow = mesh.receiveShadow = this.isSolid;
    mesh.frustumCulled = false;
    this.parent.add(mesh);
    return mesh;
  }

  private grow(capacity: number): void {
    const old = this.mesh;
    this.dispose();
    this.mesh = this.makeMesh(capacity);
    this.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
    if (old.instanceColor) {
      const colors = new Float32Array(3 * capacity);
      colors.set(old.instanceColor.array);
      this.mesh.instanceColor = new InstancedBufferAttribute(colors, 3);
    }
    this.count = old.count;
  }
}
