// The page's own client reads streamed models: it stands and jumps on one, and simulates another as cloth.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { area, differing, eventually, joinAt, pixels, stillPixels } from '../steps.js';
import { serveWeb } from '../whipcord.js';

/** A glTF file with one quadrilateral, which has this colour whatever the light. */
function quad([a, b, c, d], color) {
  const bytes = Buffer.from(new Float32Array([a, b, c, a, c, d].flat()).buffer);
  const [min, max] = [Math.min, Math.max].map((pick) => a.map((_, axis) => pick(a[axis], c[axis])));
  return JSON.stringify({
    asset: { version: '2.0' },
    extensionsUsed: ['KHR_materials_unlit'],
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: color }, extensions: { KHR_materials_unlit: {} } }],
    accessors: [{ bufferView: 0, componentType: 5126, type: 'VEC3', count: 6, min, max }],
    bufferViews: [{ buffer: 0, byteLength: bytes.length }],
    buffers: [{ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString('base64')}` }],
  });
}

const SCRIPT = `
const { Events } = kcds.core, { Prop, Rope, World } = kcds.world, v = (x, y, z) => ({ x, y, z });
Prop.spawn('deck', v(0, 0, 0));
Prop.spawn('banner', v(1, 3, 2.5)).setCloth({});
Events.on('playerSpawning', (player) => player.spawn(v(0, 0, 2.2), { z: 0 }));
Events.on('consoleCommand', (command) => {
  if (command === 'rope') Rope.create({ length: 3, from: v(-3, 2, 4), to: v(-1, 2, 4), physics: { thickness: 0.2 } });
  if (command === 'wind') World.setWind(v(0, 20, 0));
});
setInterval(() => {
  const z = kcds.players.Player.all()[0]?.position.z;
  if (Math.abs(z - 2) < 0.001) console.log('standing');
  if (z > 2.3) console.log('jumping');
}, 100);`;

export default async (page, folder) => {
  const resource = join(folder, 'resources/deck');
  mkdirSync(join(resource, 'stream'), { recursive: true });
  for (const [path, text] of [
    ['package.json', '{ "name": "deck", "kcds": { "edition": 2 } }'],
    ['server.js', SCRIPT],
    ['stream/deck.gltf', quad([[-9, 2, 9], [9, 2, 9], [9, 2, -9], [-9, 2, -9]], [0, 0, 1, 1])],
    ['stream/banner.gltf', quad([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]], [1, 0, 1, 1])],
  ]) writeFileSync(join(resource, path), text);
  const server = serveWeb(folder, '--set', 'floor=false');
  await joinAt(page, `${await server.link}?name=Ada`);
  await server.expect(/standing/);

  const hanging = await eventually('the banner', async () => (await area(page, 0x0000ff)) > 0 && area(page, 0xff00ff));
  const bare = await stillPixels(page);
  server.enter('rope');
  await eventually('the rope', async () => differing(bare, await pixels(page)) > 300);
  server.enter('wind');
  await eventually('the banner to lift', async () => (await area(page, 0xff00ff)) < hanging / 2);

  assert.ok(!server.lines.some((line) => line.includes('jumping')));
  await page.keyboard.press('Space');
  await server.expect(/jumping/);
};
