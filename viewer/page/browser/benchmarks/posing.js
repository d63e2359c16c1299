// Times benches/posing as WebAssembly: node posing.js MODULE ASSET…
// It prints the milliseconds of a frame, and what the last frame returned.
import { readFileSync } from 'node:fs';

const [module, ...assets] = process.argv.slice(2).map((path) => readFileSync(path));
const { memory, reserve, pose } = (await WebAssembly.instantiate(module)).instance.exports;
for (const asset of assets) {
  const start = reserve(asset.length);
  new Uint8Array(memory.buffer).set(asset, start);
}
const frames = Array.from({ length: 300 }, (_, frame) => {
  const started = performance.now();
  pose(frame / 60);
  return performance.now() - started;
});
console.log(JSON.stringify([frames.slice(100).sort((a, b) => a - b)[100], pose(0.3)]));
