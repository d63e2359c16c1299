// Writes a model that is made of coloured unit shapes as one .gltf file.
import { writeFileSync } from 'node:fs';
import { SHAPES } from './shapes.mjs';

export const rounded = (numbers, places = 2) => numbers.map((number) => Number(number.toFixed(places)));
export const linear = (hex) => rounded([16, 8, 0].map((shift) => (((hex >> shift) & 255) / 255) ** 2.2), 3);

/** `Rz · Rx` as xyzw, from degrees. */
function rotation(turn, tilt) {
  const [z, x] = [turn, tilt].map((degrees) => (degrees * Math.PI) / 360);
  return rounded([Math.cos(z) * Math.sin(x), Math.sin(z) * Math.sin(x), Math.sin(z) * Math.cos(x), Math.cos(z) * Math.cos(x)], 6);
}

export class Model {
  // The root turns our z-up into glTF's y-up.
  nodes = [{ rotation: rotation(0, -90), children: [] }];
  lists = { meshes: [], materials: [], accessors: [], bufferViews: [] };
  known = new Map();
  bytes = Buffer.alloc(0);

  /** Adds a shape. `size` is its scale along each axis; `glows` keeps it bright in shadow; players walk through one that is not `solid`; a `hidden` one is only solid. */
  add(shape, color, at, size, { turn = 0, tilt = 0, glows = false, solid = !glows, hidden = false } = {}) {
    const material = this.once('materials', color, () => ({
      pbrMetallicRoughness: { baseColorFactor: [...(glows ? [0.1, 0.02, 0] : linear(color)), 1], metallicFactor: 0 },
      ...(glows && { emissiveFactor: linear(color) }),
    }));
    const mesh = this.once('meshes', `${shape} ${color}`, () => ({ primitives: [{ ...this.geometry(shape), material }] }));
    this.nodes[0].children.push(this.nodes.length);
    this.nodes.push({ ...(solid && { name: `${shape}-${hidden ? 'colonly' : 'col'}` }), mesh, translation: rounded(at, 3), scale: rounded(size), ...((turn || tilt) && { rotation: rotation(turn, tilt) }) });
  }

  once(list, key, make) {
    if (!this.known.has(`${list} ${key}`)) this.known.set(`${list} ${key}`, this.lists[list].push(make()) - 1);
    return this.known.get(`${list} ${key}`);
  }

  /** With no normals, a viewer shades each face flat. */
  geometry(shape) {
    const { corners, triangles } = SHAPES[shape];
    const bound = (pick) => [0, 1, 2].map((axis) => Math.fround(pick(...corners.map((corner) => corner[axis]))));
    const points = () => ({ bufferView: this.view(new Float32Array(corners.flat())), componentType: 5126, count: corners.length, type: 'VEC3', min: bound(Math.min), max: bound(Math.max) });
    const indices = () => ({ bufferView: this.view(new Uint8Array(triangles)), componentType: 5121, count: triangles.length, type: 'SCALAR' });
    return { attributes: { POSITION: this.once('accessors', shape, points) }, indices: this.once('accessors', `${shape} indices`, indices) };
  }

  view({ buffer, byteLength }) {
    const byteOffset = this.bytes.length;
    this.bytes = Buffer.concat([this.bytes, Buffer.from(buffer), Buffer.alloc(-byteLength & 3)]);
    return this.lists.bufferViews.push({ buffer: 0, byteOffset, byteLength }) - 1;
  }

  save(url, generator) {
    const buffers = [{ byteLength: this.bytes.length, uri: `data:application/octet-stream;base64,${this.bytes.toString('base64')}` }];
    const lists = Object.entries({ scenes: [{ nodes: [0] }], nodes: this.nodes, ...this.lists, buffers });
    const lines = lists.filter(([, items]) => items.length > 0).map(([name, items]) => `"${name}":[\n${items.map((item) => JSON.stringify(item)).join(',\n')}]`);
    writeFileSync(url, `{"asset":{"version":"2.0","generator":"examples/${generator}"},"scene":0,\n${lines.join(',\n')}}\n`);
  }
}
