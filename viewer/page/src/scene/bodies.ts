// Every body in one draw call: one shape, skinned by a texture that has a row for each player.
import {
  DataTexture, FloatType, type InstancedBufferGeometry, type Material, Mesh, MeshDepthMaterial, MeshLambertMaterial, Quaternion, RGBAFormat,
  type Scene, Vector3,
} from 'three';
import { type Figure, JOINT_NUMBERS, type Skeleton } from 'whipcord-client';
import { TINTS, lookOf } from './looks';
import { makePerson } from './person';

/** The texture's height that every WebGL 2 allows. */
const MAX_BODIES = 2048;

/** A row of the texture holds the colour of each tint, and then each joint's rotation from rest and its translation. */
const SKINNING = /* glsl */ `
  uniform highp sampler2D poses;
  attribute vec4 rig;
  vec4 cell(float column) { return texelFetch(poses, ivec2(column, gl_InstanceID), 0); }
  vec3 follow(float joint, vec4 point) {
    float column = ${TINTS.length}.0 + 2.0 * joint;
    vec4 turn = cell(column);
    return point.xyz + 2.0 * cross(turn.xyz, cross(turn.xyz, point.xyz) + turn.w * point.xyz) + point.w * cell(column + 1.0).xyz;
  }
  vec3 skin(vec4 point) { return mix(follow(rig.x, point), follow(rig.y, point), rig.z); }`;

const [turn, shift, moved] = [new Quaternion(), new Vector3(), new Vector3()];

export class Bodies {
  private readonly geometry: InstancedBufferGeometry;
  private readonly rest: { position: Vector3; unturn: Quaternion }[];
  private readonly width: number;
  private readonly poses = { value: new DataTexture() };
  private cells = new Float32Array();

  constructor(scene: Scene, skeleton: Skeleton) {
    this.geometry = makePerson(skeleton);
    this.rest = skeleton.joints.map(({ position, rotation }) => ({ position: new Vector3(...position), unturn: new Quaternion(...rotation).invert() }));
    this.width = TINTS.length + 2 * this.rest.length;
    const mesh = new Mesh(this.geometry, this.skinned(new MeshLambertMaterial({ vertexColors: true })));
    mesh.customDepthMaterial = this.skinned(new MeshDepthMaterial());
    mesh.castShadow = mesh.receiveShadow = true;
    mesh.frustumCulled = false;
    scene.add(mesh);
  }

  draw(figures: Figure[]): void {
    const count = Math.min(figures.length, MAX_BODIES);
    if (count * this.width * 4 > this.cells.length) this.grow(Math.min(2 * count, MAX_BODIES));
    figures.slice(0, count).forEach((figure, row) => this.write(figure, row * this.width * 4));
    this.geometry.instanceCount = count;
    this.poses.value.needsUpdate = count > 0;
  }

  private write({ id, joints, traits }: Figure, start: number): void {
    const look = lookOf(id, traits?.colors);
    TINTS.forEach((tint, column) => {
      look[tint]?.toArray(this.cells, start + 4 * column);
      this.cells[start + 4 * column + 3] = look[tint] ? 1 : 0;
    });
    this.rest.forEach(({ position, unturn }, joint) => {
      const cell = start + 4 * (TINTS.length + 2 * joint);
      turn.fromArray(joints, joint * JOINT_NUMBERS + 3).multiply(unturn).toArray(this.cells, cell);
      shift.fromArray(joints, joint * JOINT_NUMBERS).sub(moved.copy(position).applyQuaternion(turn)).toArray(this.cells, cell + 4);
    });
  }

  private grow(rows: number): void {
    this.poses.value.dispose();
    this.cells = new Float32Array(rows * this.width * 4);
    this.poses.value = new DataTexture(this.cells, this.width, rows, RGBAFormat, FloatType);
  }

  private skinned<T extends Material>(material: T): T {
    material.onBeforeCompile = (shader) => {
      shader.uniforms.poses = this.poses;
      shader.vertexShader = shader.vertexShader
        .replace('#include <common>', `$&${SKINNING}`)
        .replace('#include <color_vertex>', '$&\nvColor.rgb *= cell(rig.w).rgb;')
        .replace('#include <beginnormal_vertex>', 'vec3 objectNormal = skin(vec4(normal, 0.0));')
        // A part that isn't worn shrinks to a point.
        .replace('#include <begin_vertex>', 'vec3 transformed = skin(vec4(position, 1.0)) * cell(rig.w).a;');
    };
    return material;
  }
}
