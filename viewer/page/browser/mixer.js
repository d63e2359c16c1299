// Runs three.js's AnimationMixer in Node, for the tests and the benchmarks to compare with.
//   node mixer.js sample FILE   reads [[clip index, seconds], …] from its input, and prints for each every node's position, and whether it is in a skeleton
//   node mixer.js time FILE COUNT FIRST SECOND   prints the milliseconds that posing takes, with those two clips blended
import { readFileSync } from 'node:fs';
import { AnimationMixer, LoopOnce, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

/** Loads a file without its materials, which need a browser. */
async function load(path) {
  const bytes = readFileSync(path);
  const length = path.endsWith('.glb') && bytes.readUInt32LE(12);
  const json = JSON.parse(length ? bytes.subarray(20, 20 + length) : bytes);
  json.meshes.flatMap((mesh) => mesh.primitives).forEach((primitive) => delete primitive.material);
  const read = ({ uri }) => (uri.startsWith('data:') ? Buffer.from(uri.split(',')[1], 'base64') : readFileSync(new URL(uri, `file://${path}`)));
  const buffers = json.buffers.map((buffer) => (buffer.uri ? read(buffer) : bytes.subarray(28 + length)));
  const loadBufferView = async (index) => {
    const { buffer, byteOffset = 0, byteLength } = json.bufferViews[index];
    return Uint8Array.from(buffers[buffer].subarray(byteOffset, byteOffset + byteLength)).buffer;
  };
  return new GLTFLoader().register(() => ({ name: 'files', loadBufferView })).parseAsync(JSON.stringify(json), '');
}

async function sample({ scene, animations, parser }) {
  const [nodes, mixer] = [await parser.getDependencies('node'), new AnimationMixer(scene)];
  return JSON.parse(readFileSync(0)).map(([clip, seconds]) => {
    mixer.stopAllAction();
    Object.assign(mixer.clipAction(animations[clip]).setLoop(LoopOnce), { clampWhenFinished: true }).play();
    mixer.setTime(seconds);
    return nodes.map((node) => [node.getWorldPosition(new Vector3()).toArray(), Boolean(node.isBone || node.parent?.isBone)]);
  });
}

function time({ scene, animations }, count, ...names) {
  const mixers = Array.from({ length: count }, (_, number) => {
    const mixer = new AnimationMixer(clone(scene));
    names.forEach((name) => mixer.clipAction(animations.find((clip) => clip.name === name)).setEffectiveWeight(0.5).play());
    return mixer.update(number / 97);
  });
  const frames = Array.from({ length: 300 }, () => {
    const started = performance.now();
    for (const mixer of mixers) mixer.update(1 / 60).getRoot().updateMatrixWorld();
    return performance.now() - started;
  });
  return frames.slice(100).sort((a, b) => a - b)[100];
}

const [job, path, ...rest] = process.argv.slice(2);
console.log(JSON.stringify(await { sample, time }[job](await load(path), ...rest)));
