// One copy of a model, whose nodes are placed from outside. It shares the file's geometry and materials.
import { Bone, type BufferGeometry, Group, type Material, Matrix4, Mesh, type Object3D, Quaternion, Skeleton, SkinnedMesh, Sphere, Vector3 } from 'three';
import { NODE_NUMBERS, type Skin, type SkinLook } from 'whipcord-client';
import { Y_UP_TO_Z_UP } from './models';
import type { Troupe } from './troupe';

/** A loaded file. */
export interface Template {
  meshes: Mesh<BufferGeometry, Material>[];
  /** Each node's index in the file. */
  indices: Map<Object3D, number>;
  /** For each mesh whose copies can be drawn together. */
  troupes: Map<Object3D, Troupe>;
}

/** A rig has all of a file's nodes up to this many, as in motion/src/rig/mod.rs. Past it, those that never move are left out. */
const MAX_NODES = 1024;
const [frame, position, rotation, ONE] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3(1, 1, 1)];

export class Puppet {
  readonly group = new Group();
  /** In the order of the rig's nodes. */
  private readonly bones: Bone[];
  private readonly skeletons = new Map<Skeleton, Skeleton>();
  private readonly parts: { troupe: Troupe; bones: Bone[] }[] = [];
  private readonly rigid: { mesh: Mesh; carrier: Matrix4; offset: Matrix4 }[] = [];
  private readonly morphs: { weights: number[]; index: number; target: number }[] = [];

  constructor({ meshes, indices, troupes }: Template, look: SkinLook, material: Material | undefined) {
    this.bones = look.sources.map(() => new Bone());
    const bySource = new Map(look.sources.map((source, node) => [source, this.bones[node]]));
    const boneOf = (node: Object3D): Bone | undefined => bySource.get(indices.get(node) ?? -1);
    for (const original of meshes) {
      const lineage: Object3D[] = [original];
      original.traverseAncestors((node) => lineage.push(node));
      const source = lineage.map((node) => indices.get(node)).find((index) => index !== undefined) ?? -1;
      // A node that the rig lacks belongs to another character in the same file.
      if (look.hidden.includes(source) || (!bySource.has(source) && indices.size <= MAX_NODES)) continue;
      const troupe = material ? undefined : troupes.get(original);
      if (troupe && original instanceof SkinnedMesh) {
        this.parts.push({ troupe, bones: original.skeleton.bones.map((bone) => boneOf(bone) ?? new Bone()) });
        continue;
      }
      const mesh = new (original instanceof SkinnedMesh ? SkinnedMesh : Mesh)(original.geometry, material ?? original.material);
      if (mesh instanceof SkinnedMesh && original instanceof SkinnedMesh) {
        mesh.bind(this.skeletonFor(original.skeleton, boneOf), new Matrix4());
      } else {
        const node = lineage.find(boneOf);
        const offset = node ? node.matrixWorld.clone().invert() : new Matrix4().makeScale(...look.scale).multiply(Y_UP_TO_Z_UP);
        this.rigid.push({ mesh, carrier: (node && boneOf(node)?.matrixWorld) ?? frame, offset: offset.multiply(original.matrixWorld) });
      }
      look.morphs.forEach(([node, target], index) => {
        if (node === source && mesh.morphTargetInfluences) this.morphs.push({ weights: mesh.morphTargetInfluences, index, target });
      });
      mesh.castShadow = mesh.receiveShadow = true;
      mesh.matrixAutoUpdate = mesh.matrixWorldAutoUpdate = mesh.frustumCulled = false;
      this.group.add(mesh);
    }
  }

  pose(skin: Skin): void {
    frame.compose(position.fromArray(skin.position), rotation.fromArray(skin.rotation), ONE);
    this.bones.forEach(({ matrixWorld }, node) => {
      const { elements } = matrixWorld.identity();
      for (let at = 0; at < NODE_NUMBERS; at++) elements[at + Math.floor(at / 3)] = skin.nodes[node * NODE_NUMBERS + at] ?? 0;
      matrixWorld.premultiply(frame);
    });
    for (const { troupe, bones } of this.parts) troupe.add(bones);
    for (const { mesh, carrier, offset } of this.rigid) mesh.matrixWorld.multiplyMatrices(carrier, offset);
    for (const { weights, index, target } of this.morphs) weights[target] = skin.morphs[index] ?? 0;
    for (const mesh of this.group.children) {
      // three.js would otherwise skin every vertex once, only to sort the mesh by its distance.
      if (mesh instanceof SkinnedMesh) (mesh.boundingSphere ??= new Sphere()).center.copy(position);
    }
  }

  dispose(): void {
    this.group.removeFromParent();
    this.skeletons.forEach((skeleton) => skeleton.dispose());
  }

  private skeletonFor(original: Skeleton, boneOf: (node: Object3D) => Bone | undefined): Skeleton {
    const skeleton = this.skeletons.get(original) ?? new Skeleton(original.bones.map((bone) => boneOf(bone) ?? new Bone()), original.boneInverses);
    this.skeletons.set(original, skeleton);
    return skeleton;
  }
}
