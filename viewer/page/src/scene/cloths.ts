// Props that are cloth: a copy of the model, each of whose vertices follows one of the cloth's points.
import { BufferAttribute, type BufferGeometry, DoubleSide, DynamicDrawUsage, type Material, type Matrix4, Mesh, MeshLambertMaterial, type Scene, Vector3 } from 'three';
import type { Cloth, Prop } from 'whipcord-client';
import type { Part } from './models';
import { paintOf, shapeOf } from './shapes';

/** The props of one model. */
export interface Wearers {
  /** The model, once it has loaded. */
  readonly model: Part[] | undefined;
  prop(id: number): Prop | undefined;
  setHidden(id: number, isHidden: boolean): void;
}

const vertex = new Vector3();

/** Gives a function that finds the index of the point nearest to a place. */
function searchAmong(points: Float32Array): (place: Vector3) => number {
  const point = new Vector3();
  const cellOf = (place: Vector3): string => place.toArray().map((metres) => Math.round(metres * 1e4)).join();
  const cells = new Map(Array.from({ length: points.length / 3 }, (_, index) => [cellOf(point.fromArray(points, 3 * index)), index]));
  // Rounding puts a few vertices in the cell beside their point's.
  const searchAll = (place: Vector3): number => {
    let [nearest, least] = [0, Infinity];
    for (let index = 0; 3 * index < points.length; index++) {
      const distance = point.fromArray(points, 3 * index).distanceToSquared(place);
      if (distance < least) [nearest, least] = [index, distance];
    }
    return nearest;
  };
  return (place) => cells.get(cellOf(place)) ?? searchAll(place);
}

/** One part of a model, in one of its places. */
class Piece {
  readonly mesh: Mesh<BufferGeometry, Material>;
  /** For each vertex, the point that it follows. */
  private readonly followed: number[];
  private readonly positions: BufferAttribute;

  constructor({ geometry, material }: Part, place: Matrix4, nearest: (place: Vector3) => number) {
    const rest = geometry.getAttribute('position');
    this.followed = Array.from({ length: rest.count }, (_, index) => nearest(vertex.fromBufferAttribute(rest, index).applyMatrix4(place)));
    this.positions = new BufferAttribute(new Float32Array(3 * rest.count), 3).setUsage(DynamicDrawUsage);
    this.mesh = new Mesh(geometry.clone().deleteAttribute('normal').deleteAttribute('tangent').setAttribute('position', this.positions), material.clone());
    this.mesh.material.side = DoubleSide;
    this.mesh.castShadow = true;
    this.mesh.frustumCulled = false;
  }

  follow(points: Float32Array): void {
    this.followed.forEach((point, index) => vertex.fromArray(points, 3 * point).toArray(this.positions.array, 3 * index));
    this.positions.needsUpdate = true;
    this.mesh.geometry.computeVertexNormals();
  }

  dispose(): void {
    this.mesh.removeFromParent();
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
  }
}

interface Shown {
  rest: Float32Array;
  wearers?: Wearers;
  pieces: Piece[];
}

export class Cloths {
  private readonly shown = new Map<number, Shown>();

  constructor(private readonly scene: Scene) {}

  draw(cloths: Cloth[], wearersOf: (id: number) => Wearers | undefined): void {
    const kept = new Set(cloths.filter(({ isNew }) => !isNew).map(({ id }) => id));
    for (const [id, shown] of this.shown) {
      if (!kept.has(id) || shown.wearers !== wearersOf(id)) this.undress(id, shown);
      if (!kept.has(id)) this.shown.delete(id);
    }
    for (const { id, points, rest } of cloths) {
      const [shown, wearers] = [this.shown.get(id) ?? { rest: rest.slice(), pieces: [] }, wearersOf(id)];
      this.shown.set(id, shown);
      if (!shown.wearers && wearers?.model) this.dress(id, shown, wearers, wearers.model);
      const prop = wearers?.prop(id);
      for (const piece of shown.pieces) {
        piece.follow(points);
        const { material } = piece.mesh;
        if (prop && shapeOf(prop) && material instanceof MeshLambertMaterial) material.color.copy(paintOf(prop));
      }
    }
  }

  private dress(id: number, shown: Shown, wearers: Wearers, model: Part[]): void {
    const nearest = searchAmong(shown.rest);
    shown.pieces = model.flatMap((part) => part.places.map((place) => new Piece(part, place, nearest)));
    shown.pieces.forEach(({ mesh }) => this.scene.add(mesh));
    shown.wearers = wearers;
    wearers.setHidden(id, true);
  }

  private undress(id: number, shown: Shown): void {
    shown.pieces.splice(0).forEach((piece) => piece.dispose());
    shown.wearers?.setHidden(id, false);
    delete shown.wearers;
  }
}
