// Writes a skinned model with clips. Unlike a `Model`'s, its numbers are glTF's own: y is up, and it faces +z.
import { Model, linear, rounded } from './gltf.mjs';
import { SHAPES } from './shapes.mjs';

const TYPES = { 1: 'SCALAR', 3: 'VEC3', 4: 'VEC4', 16: 'MAT4' };
const COMPONENTS = new Map([[Float32Array, 5126], [Uint16Array, 5123], [Uint8Array, 5121]]);
const KEYS = 16;

const minus = (a, b) => a.map((value, axis) => value - b[axis]);
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const unit = (vector) => vector.map((value) => value / Math.hypot(...vector));

/** A turn about z, then about y, and then about x, as xyzw, from degrees. */
function rotation(degrees) {
  const [[sx, cx], [sy, cy], [sz, cz]] = degrees.map((angle) => [Math.sin, Math.cos].map((part) => part((angle * Math.PI) / 360)));
  return [sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz, cx * cy * sz + sx * sy * cz, cx * cy * cz - sx * sy * sz];
}

export class SkinnedModel extends Model {
  nodes = [{ name: 'Armature', children: [] }];
  lists = { meshes: [], materials: [{ pbrMetallicRoughness: { metallicFactor: 0 }, doubleSided: true }], skins: [], animations: [], accessors: [], bufferViews: [] };
  /** By name, each joint's node and its place at rest. */
  joints = new Map();
  vertices = [];
  triangles = [];

  joint(name, parent, at) {
    const above = this.joints.get(parent) ?? { node: 0, at: [0, 0, 0] };
    (this.nodes[above.node].children ??= []).push(this.nodes.length);
    this.joints.set(name, { node: this.nodes.length, at });
    this.nodes.push({ name, translation: rounded(minus(at, above.at), 3) });
  }

  /** Each vertex is its place, and the one or two joints that share it equally. */
  surface(color, vertices, triangles) {
    this.triangles.push(...triangles.map((corner) => corner + this.vertices.length));
    this.vertices.push(...vertices.map(([at, ...joints]) => ({ at: rounded(at, 3), color, joints })));
  }

  /** Adds a unit shape that reaches from one point to another, and is this wide and deep. */
  part(joint, shape, color, from, to, [width, depth]) {
    const along = minus(to, from);
    const across = unit(cross(along, Math.abs(unit(along)[2]) > 0.9 ? [0, 1, 0] : [0, 0, 1]));
    const deep = unit(cross(along, across));
    const place = ([x, y, z]) => from.map((start, axis) => start + x * width * across[axis] + y * depth * deep[axis] + z * along[axis]);
    this.surface(color, SHAPES[shape].corners.map((corner) => [place(corner), joint]), SHAPES[shape].triangles);
  }

  /** Adds a shape from one joint to another. */
  limb(from, to, color, radius) {
    this.part(from, 'rod', color, this.joints.get(from).at, this.joints.get(to).at, [radius, radius]);
  }

  /** Makes a mesh of what has been added since the last one. Each of `morphs` gives how far a point moves. */
  mesh(name, morphs = {}) {
    const [vertices, names] = [this.vertices.splice(0), [...this.joints.keys()]];
    const four = (pair) => [...pair, 0, 0, 0].slice(0, 4);
    const attributes = {
      POSITION: this.accessor(Float32Array, vertices.map(({ at }) => at)),
      COLOR_0: this.accessor(Uint8Array, vertices.map(({ color }) => [...linear(color), 1].map((part) => Math.round(255 * part))), true),
      JOINTS_0: this.accessor(Uint8Array, vertices.map(({ joints }) => four(joints.map((joint) => names.indexOf(joint))))),
      WEIGHTS_0: this.accessor(Uint8Array, vertices.map(({ joints }) => four(joints.length > 1 ? [128, 127] : [255])), true),
    };
    const indices = this.accessor(Uint16Array, this.triangles.splice(0).map((corner) => [corner]));
    const targets = Object.values(morphs).map((move) => ({ POSITION: this.accessor(Float32Array, vertices.map(({ at }) => move(at))) }));
    const primitives = [{ attributes, indices, material: 0, ...(targets.length > 0 && { targets }) }];
    const mesh = this.lists.meshes.push({ primitives, ...(targets.length > 0 && { extras: { targetNames: Object.keys(morphs) } }) }) - 1;
    this.nodes[0].children.push(this.nodes.push({ name, mesh, skin: 0 }) - 1);
  }

  /** For an angle that goes once round in a loop, `pose` gives joints' turns in degrees, and the first joint's `shift`. */
  clip(name, seconds, pose) {
    const shares = Array.from({ length: KEYS + 1 }, (_, key) => key / KEYS);
    const [poses, input] = [shares.map((share) => pose(2 * Math.PI * share)), this.accessor(Float32Array, shares.map((share) => [share * seconds]))];
    const [root] = this.joints.values();
    const tracks = Object.keys(poses[0]).map((joint) => joint === 'shift'
      ? [root.node, 'translation', poses.map(({ shift }) => shift.map((metres, axis) => metres + root.at[axis]))]
      : [this.joints.get(joint).node, 'rotation', poses.map((turns) => rotation(turns[joint]))]);
    this.lists.animations.push({
      name,
      samplers: tracks.map(([, , values]) => ({ input, output: this.accessor(Float32Array, values.map((value) => rounded(value, 5))) })),
      channels: tracks.map(([node, path], sampler) => ({ sampler, target: { node, path } })),
    });
  }

  accessor(Kind, rows, normalized = false) {
    const bound = (pick) => rows[0].map((_, column) => Math.fround(pick(...rows.map((row) => row[column]))));
    const bounds = Kind === Float32Array && rows[0].length < 4 && { min: bound(Math.min), max: bound(Math.max) };
    const layout = { componentType: COMPONENTS.get(Kind), count: rows.length, type: TYPES[rows[0].length] };
    return this.lists.accessors.push({ bufferView: this.view(new Kind(rows.flat())), ...layout, ...bounds, ...(normalized && { normalized }) }) - 1;
  }

  save(url, generator) {
    const joints = [...this.joints.values()];
    const inverses = joints.map(({ at }) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...at.map((metres) => -metres), 1]);
    this.lists.skins.push({ joints: joints.map(({ node }) => node), inverseBindMatrices: this.accessor(Float32Array, inverses) });
    super.save(url, generator);
  }
}
