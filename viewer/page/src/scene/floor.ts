// Grass, with a faint line every metre to judge sizes by.
import { CanvasTexture, MathUtils, Mesh, MeshLambertMaterial, PlaneGeometry, RepeatWrapping, SRGBColorSpace } from 'three';

/** The pattern repeats after this many metres. */
export const FLOOR_TILE = 8;
const TILES = 64;
const PIXELS = 1024;

function paint(): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement('canvas'), { width: PIXELS, height: PIXELS });
  const pen = canvas.getContext('2d', { willReadFrequently: true });
  if (!pen) return canvas;
  const [random, metre] = [MathUtils.seededRandom, PIXELS / FLOOR_TILE];
  random(7);
  for (let square = 0; square < FLOOR_TILE ** 2; square++) {
    pen.fillStyle = `hsl(${77 + 3 * random()} 29% ${51 + 2 * random()}%)`;
    pen.fillRect((square % FLOOR_TILE) * metre, Math.floor(square / FLOOR_TILE) * metre, metre, metre);
  }
  for (let fleck = 0; fleck < 9000; fleck++) {
    pen.fillStyle = fleck % 2 ? 'rgb(240 240 180 / 0.07)' : 'rgb(30 60 20 / 0.06)';
    pen.fillRect(random() * PIXELS, random() * PIXELS, 2 + 4 * random(), 2 + 4 * random());
  }
  pen.fillStyle = 'rgb(255 255 225 / 0.13)';
  for (let line = 0; line <= FLOOR_TILE; line++) {
    pen.fillRect(line * metre - 1, 0, 2, PIXELS);
    pen.fillRect(0, line * metre - 1, PIXELS, 2);
  }
  return canvas;
}

export function makeFloor(): Mesh {
  const map = new CanvasTexture(paint());
  map.wrapS = map.wrapT = RepeatWrapping;
  map.repeat.setScalar(TILES);
  map.colorSpace = SRGBColorSpace;
  map.anisotropy = 4;
  // A model that lies flat on the floor is drawn over it.
  const material = new MeshLambertMaterial({ map, polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 });
  const floor = new Mesh(new PlaneGeometry(FLOOR_TILE * TILES, FLOOR_TILE * TILES, 16, 16), material);
  floor.receiveShadow = true;
  return floor;
}
