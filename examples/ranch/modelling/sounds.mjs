// Synthesises the ranch's sounds: node examples/ranch/modelling/sounds.mjs
import { writeFileSync } from 'node:fs';

const RATE = 11025;
const TURN = 2 * Math.PI;

/** A low voice whose pitch rises and falls. Its mouth opens and closes, which moves the harmonics that it favours. */
function moo(seconds) {
  let phase = 0;
  return (time) => {
    const swell = Math.sin((Math.PI * time) / seconds);
    const pitch = 105 + 38 * swell - 18 * time + 2 * Math.sin(TURN * 9 * time);
    phase += (TURN * pitch) / RATE;
    let sum = 0;
    for (let harmonic = 1; harmonic <= 14; harmonic++) {
      const resonance = 1 / (1 + ((harmonic * pitch - 260 - 480 * swell ** 2) / 170) ** 2);
      sum += (Math.sin(harmonic * phase) * (0.25 + resonance)) / harmonic ** 0.7;
    }
    return sum * Math.sqrt(swell);
  };
}

/** A bell's partials are not whole multiples of its note, and the higher ones die sooner. */
const chime = (seconds) => (time) =>
  [1, 2, 2.76, 4.07].reduce((sum, ratio) => sum + (Math.sin(TURN * 784 * ratio * time) * Math.exp(-4 * ratio * time)) / ratio, 0) * (1 - time / seconds);

/** Writes 16-bit mono PCM, scaled so that its loudest sample is at 80 % of the range. */
function save(name, seconds, wave) {
  const samples = Array.from({ length: Math.floor(seconds * RATE) }, (_, index) => wave(index / RATE));
  const gain = (0.8 * 32767) / Math.max(...samples.map(Math.abs));
  const chunk = (id, ...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part.buffer ?? part, part.byteOffset, part.byteLength)));
    return Buffer.concat([Buffer.from(id), Buffer.from(Uint32Array.of(body.length).buffer), body]);
  };
  const format = chunk('fmt ', Uint16Array.of(1, 1), Uint32Array.of(RATE, 2 * RATE), Uint16Array.of(2, 16));
  const data = chunk('data', Int16Array.from(samples, (sample) => Math.round(gain * sample)));
  writeFileSync(new URL(`../resources/ranch/stream/${name}.wav`, import.meta.url), chunk('RIFF', Buffer.from('WAVE'), format, data));
}

for (const [make, seconds] of [[moo, 0.9], [chime, 0.7]]) save(make.name, seconds, make(seconds));
