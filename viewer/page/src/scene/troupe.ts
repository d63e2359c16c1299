// Every copy of one skinned mesh in one draw call. Their bones lie one after another in a single skeleton.
import {
  type Bone, type BufferGeometry, InstancedBufferGeometry, type Material, Matrix4, MeshDepthMaterial, type Object3D, ShaderChunk, Skeleton, SkinnedMesh, Sphere,
} from 'three';

const SKINNING = `uniform int boneCount;\n${ShaderChunk.skinning_pars_vertex.replace('int( i ) * 4', '(int(i) + gl_InstanceID * boneCount) * 4')}`;

export class Troupe {
  private readonly geometry = new InstancedBufferGeometry();
  private readonly mesh: SkinnedMesh<BufferGeometry, Material>;
  private readonly inverses: Matrix4[];
  private capacity = 0;
  private members: Bone[][] = [];

  /** Copies can't differ in their morph weights, and aren't sorted by distance. */
  static canDraw({ material, morphTargetInfluences }: SkinnedMesh<BufferGeometry, Material>): boolean {
    return !morphTargetInfluences && !material.transparent;
  }

  constructor(parent: Object3D, { geometry, material, skeleton }: SkinnedMesh<BufferGeometry, Material>) {
    Object.assign(this.geometry, { index: geometry.index, attributes: geometry.attributes });
    this.inverses = skeleton.boneInverses;
    const patched = <T extends Material>(own: T): T => Object.assign(own, {
      onBeforeCompile(shader) {
        shader.uniforms.boneCount = { value: skeleton.bones.length };
        shader.vertexShader = shader.vertexShader.replace('#include <skinning_pars_vertex>', SKINNING);
      },
    } satisfies Partial<Material>);
    this.mesh = new SkinnedMesh(this.geometry, patched(material.clone()));
    Object.assign(this.mesh, { customDepthMaterial: patched(new MeshDepthMaterial()), boundingSphere: new Sphere(), castShadow: true, receiveShadow: true, frustumCulled: false, visible: false });
    this.mesh.bind(new Skeleton(), new Matrix4());
    parent.add(this.mesh);
  }

  /** Adds a copy to the next frame, with its bones in the order of the mesh's own skeleton. */
  add(bones: Bone[]): void {
    this.members.push(bones);
  }

  flush(): void {
    const count = this.members.length;
    if (count > this.capacity) {
      this.capacity = 2 * count;
      const inverses = Array<Matrix4[]>(this.capacity).fill(this.inverses).flat();
      this.mesh.skeleton.dispose();
      this.mesh.skeleton = new Skeleton(Array<Bone>(inverses.length), inverses).computeBoneTexture();
    }
    this.mesh.skeleton.bones = this.members.flat();
    this.geometry.instanceCount = count;
    this.mesh.visible = count > 0;
    this.members = [];
  }

  dispose(): void {
    this.mesh.removeFromParent();
    for (const part of [this.mesh.skeleton, this.mesh.material, this.mesh.customDepthMaterial, this.geometry]) part?.dispose();
  }
}
