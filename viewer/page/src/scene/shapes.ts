// The built-in models. Each fills a cube of 1 m that stands on the prop's position, and is painted by its prop.
import {
  BoxGeometry, type BufferGeometry, Color, CylinderGeometry, DoubleSide, ExtrudeGeometry, FrontSide, Matrix4, MeshLambertMaterial,
  PlaneGeometry, Shape, SphereGeometry, Vector2,
} from 'three';
import type { Prop } from 'whipcord-client';
import type { Part } from './models';

const UNPAINTED = 0xb9ab94;
const SHEET = 'shape:sheet';
/** As in motion/src/cloth/mesh.rs. */
const SHEET_CELLS = 12;

/** Stands up a shape that three.js has centred on its origin, with y up. */
const standing = (geometry: BufferGeometry): BufferGeometry => geometry.rotateX(Math.PI / 2).translate(0, 0, 0.5);

function ramp(): BufferGeometry {
  const side = new Shape([new Vector2(-0.5, -0.5), new Vector2(0.5, -0.5), new Vector2(0.5, 0.5)]);
  return new ExtrudeGeometry(side, { depth: 1, bevelEnabled: false }).translate(0, 0, -0.5).rotateY(Math.PI / 2);
}

const SHAPES = new Map<string, () => BufferGeometry>([
  ['shape:box', () => new BoxGeometry()],
  ['shape:sphere', () => new SphereGeometry(0.5, 24, 16)],
  ['shape:cylinder', () => new CylinderGeometry(0.5, 0.5, 1, 24)],
  ['shape:ramp', ramp],
  [SHEET, () => new PlaneGeometry(1, 1, SHEET_CELLS, SHEET_CELLS)],
]);

/** The name of the built-in model that a prop has, if it has one. */
export function shapeOf({ model }: Prop): string | undefined {
  const name = model.toLowerCase();
  return SHAPES.has(name) ? name : undefined;
}

export function makeShape(name: string): Part[] {
  const make = SHAPES.get(name);
  const material = new MeshLambertMaterial({ side: name === SHEET ? DoubleSide : FrontSide });
  return make ? [{ geometry: standing(make()), material, places: [new Matrix4()] }] : [];
}

export const paintOf = ({ color }: Prop): Color => new Color(color ?? UNPAINTED);
