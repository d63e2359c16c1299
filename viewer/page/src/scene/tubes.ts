// Any number of plaited tubes in one draw call, laid anew for each frame.
import {
  BufferAttribute, BufferGeometry, type Color, DataTexture, DynamicDrawUsage, InterleavedBuffer, InterleavedBufferAttribute, LinearFilter,
  LinearMipmapLinearFilter, Mesh, MeshPhongMaterial, RepeatWrapping, type Scene, Vector3,
} from 'three';
import { carry } from './path';

const SIDES = 7;
/** The first vertex of a ring is repeated at its end, where the texture wraps. */
const RING_VERTICES = SIDES + 1;
const LAYOUT = { position: [3, 0], normal: [3, 3], color: [3, 6], uv: [2, 9] } as const;
const VERTEX_NUMBERS = 11;

/** One strand, winding once round for each repeat. */
function strands(): DataTexture {
  const size = 32;
  const pixels = Uint8Array.from({ length: size * size * 4 }, (_, index) => {
    const [u, v] = [(index >> 2) % size, Math.floor((index >> 2) / size)];
    return 105 + 150 * Math.abs(Math.sin((Math.PI * (2 * u + v)) / size)) ** 0.7;
  });
  const texture = new DataTexture(pixels, size, size);
  const settings = { wrapS: RepeatWrapping, wrapT: RepeatWrapping, magFilter: LinearFilter, minFilter: LinearMipmapLinearFilter };
  return Object.assign(texture, settings, { generateMipmaps: true, needsUpdate: true });
}

const [out, over, place] = [new Vector3(), new Vector3(), new Vector3()];

export class Tubes {
  private readonly mesh = new Mesh(new BufferGeometry(), new MeshPhongMaterial({ vertexColors: true, map: strands(), shininess: 25, specular: 0x221c16 }));
  private vertices = new InterleavedBuffer(new Float32Array(), VERTEX_NUMBERS);
  private readonly across = new Vector3();
  private rings = 0;

  constructor(scene: Scene) {
    this.mesh.castShadow = true;
    this.mesh.frustumCulled = false;
    scene.add(this.mesh);
  }

  /** Starts a tube. All the tubes are one mesh, which has no thickness between the end of one and the start of the next. */
  begin(centre: Vector3, along: Vector3, color: Color): void {
    this.across.set(0.36, 0.48, 0.8);
    this.ring(centre, along, 0, color, 0);
  }

  /** `turns` is how often the strand has wound round by here. */
  ring(centre: Vector3, along: Vector3, radius: number, color: Color, turns: number): void {
    if ((this.rings + 1) * RING_VERTICES > this.vertices.count) this.grow(2 * this.rings + 256);
    over.crossVectors(along, carry(this.across, along));
    const numbers = this.vertices.array;
    for (let side = 0; side < RING_VERTICES; side++) {
      const [start, angle] = [(this.rings * RING_VERTICES + side) * VERTEX_NUMBERS, (2 * Math.PI * side) / SIDES];
      out.copy(this.across).multiplyScalar(Math.cos(angle)).addScaledVector(over, Math.sin(angle)).toArray(numbers, start + 3);
      place.copy(centre).addScaledVector(out, radius).toArray(numbers, start);
      color.toArray(numbers, start + 6);
      numbers[start + 9] = side / SIDES;
      numbers[start + 10] = turns;
    }
    this.rings++;
  }

  /** Shows the tubes that have been laid since the last call. */
  flush(): void {
    this.mesh.visible = this.rings > 1;
    this.mesh.geometry.setDrawRange(0, Math.max(this.rings - 1, 0) * SIDES * 6);
    this.vertices.clearUpdateRanges();
    this.vertices.addUpdateRange(0, this.rings * RING_VERTICES * VERTEX_NUMBERS);
    this.vertices.needsUpdate = true;
    this.rings = 0;
  }

  private grow(rings: number): void {
    const numbers = new Float32Array(rings * RING_VERTICES * VERTEX_NUMBERS);
    numbers.set(this.vertices.array);
    this.vertices = new InterleavedBuffer(numbers, VERTEX_NUMBERS).setUsage(DynamicDrawUsage);
    const corners = new Uint32Array((rings - 1) * SIDES * 6);
    for (let quad = 0; quad < (rings - 1) * SIDES; quad++) {
      const near = Math.floor(quad / SIDES) * RING_VERTICES + (quad % SIDES);
      const far = near + RING_VERTICES;
      corners.set([near, near + 1, far + 1, near, far + 1, far], 6 * quad);
    }
    this.mesh.geometry.dispose();
    this.mesh.geometry = new BufferGeometry().setIndex(new BufferAttribute(corners, 1));
    for (const [name, [size, offset]] of Object.entries(LAYOUT)) {
      this.mesh.geometry.setAttribute(name, new InterleavedBufferAttribute(this.vertices, size, offset));
    }
  }
}
