// The page draws posed models. Each is painted so that its pixels can be counted.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { area, eventually, joinAt, pixels, see } from '../steps.js';
import { serveWeb } from '../whipcord.js';

const [MAGENTA, CYAN] = [0xff00ff, 0x00ffff];
const [MODELS, FIXTURES] = ['../../examples/showcase/resources/watch/stream', '../../harness/tests/harness/characters/fixtures'];

/** One of the showcase's models, which has this colour whatever the light. */
function glowing(name, emissiveFactor) {
  const materials = [{ pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 1], metallicFactor: 0 }, emissiveFactor, doubleSided: true }];
  return JSON.stringify({ ...JSON.parse(readFileSync(`${MODELS}/${name}.gltf`)), materials });
}

/** How many pixels are pure blue, in light or in shade. */
const blue = async (page) => (await pixels(page)).filter((pixel) => (pixel & 0xe0e000) === 0 && (pixel & 255) > 90).length;

const SCRIPT = `
const { Events } = kcds.core, { Npc } = kcds.characters, v = (x, y, z = 0) => ({ x, y, z });
const npc = Npc.create({ position: v(1.5, 1), model: 'guard', name: 'Hal' });
Events.on('playerSpawning', (player) => player.spawn(v(0, 0), { z: 0 }));
Events.on('consoleCommand', (command, [word]) => ({
  dress: () => npc.wear('back', 'cloak'),
  hide: () => npc.setPartVisible('Body', false),
  say: () => npc.say('<b>Halt</b>'),
  become: () => [npc.wear('back', null), npc.setModel(word), npc.setPartVisible('Body', true), npc.setMaterial(word === 'guard' ? null : { color: '#0000ff' })],
  tile: () => kcds.world.Prop.spawn('shape:box', v(-2.5, 1), null, v(2, 2, 0.6)).setMaterial({ texture: 'cyan' }),
})[command]());`;

/** Its way leads round the tile, so the worker has to build a navigation mesh. */
const CLIENT = `
kcds.ui.Key.bind('n', () => kcds.characters.LocalNpc.create({ position: { x: -2.5, y: -1, z: 0 } }).moveTo({ x: -2.5, y: 4, z: 0 }, { speed: 'run' }));
kcds.core.Events.on('npcIntentDone', (npc, status) => setInterval(() => npc.say(status), 500));`;

export default async (page, folder) => {
  const stream = join(folder, 'resources/cast/stream');
  mkdirSync(stream, { recursive: true });
  writeFileSync(join(stream, '../package.json'), '{ "name": "cast", "kcds": { "edition": 2, "serverScripts": ["server.js"], "clientScripts": ["client.js"] } }');
  writeFileSync(join(stream, '../client.js'), CLIENT);
  writeFileSync(join(stream, '../server.js'), SCRIPT);
  writeFileSync(join(stream, 'guard.gltf'), glowing('guard', [1, 0, 1]));
  writeFileSync(join(stream, 'cloak.gltf'), glowing('cloak', [0, 1, 1]));
  for (const name of ['draco.glb', 'meshopt.glb', 'default.fbx', 'cyan.ktx2']) cpSync(join(FIXTURES, name), join(stream, name));
  const server = serveWeb(folder);
  await joinAt(page, `${await server.link}?name=Ada`);

  const whole = await eventually('the guard', async () => (await area(page, MAGENTA)) > 800 && area(page, MAGENTA));
  await see(page, '#labels .npc', 'Hal');
  assert.equal(await page.getAttribute('body', 'data-players'), '1');
  server.enter('dress');
  await eventually('his cloak', async () => (await area(page, CYAN)) > whole / 3);
  server.enter('hide');
  await eventually('only his helmet', async () => (await area(page, MAGENTA)) < whole / 8);
  server.enter('say');
  await see(page, '#labels .speech', '<b>Halt</b>');

  for (const model of ['draco', 'meshopt', 'default']) {
    server.enter(`become ${model}`);
    await eventually(model, async () => (await blue(page)) > whole / 2);
    server.enter('become guard');
    await eventually('the guard again', async () => (await blue(page)) === 0);
  }
  server.enter('tile');
  await eventually('the KTX2 texture', async () => (await area(page, CYAN)) > 500);

  await page.keyboard.press('n');
  await see(page, '#labels .speech', 'done');
};
