// The built-in sounds, made from noise and sine waves.
import { MathUtils } from 'three';

type Wave = (seconds: number) => number;

const noise: Wave = () => 2 * MathUtils.seededRandom() - 1;
const tone = (hertz: number, seconds: number): number => Math.sin(2 * Math.PI * hertz * seconds);
/** Falls to about a third in `time` seconds. It is silent before its start. */
const decay = (seconds: number, time: number): number => (seconds < 0 ? 0 : Math.exp(-seconds / time));

/** Noise without what is above a pitch, which may change. Ask for each sample once, in order. */
function muffled(rate: number, hertzAt: Wave): Wave {
  let [first, second] = [0, 0];
  return (seconds) => {
    const share = 1 - Math.exp((-2 * Math.PI * hertzAt(seconds)) / rate);
    first += share * (noise(seconds) - first);
    return (second += share * (first - second));
  };
}

/** Each sound's length in seconds, its peak, and what makes its wave for a sample rate. */
const RECIPES: Record<string, [number, number, (rate: number) => Wave]> = {
  // A shock wave of a millisecond, a burst of noise, and the echo from the ground and the trees.
  crack: [0.45, 0.95, (rate) => {
    const echo = muffled(rate, (t) => 500 + 3500 * decay(t, 0.08));
    return (t) => (t < 0.001 ? 1 - t / 0.0005 : 0) + 0.8 * noise(t) * decay(t, 0.007) + echo(t) * (0.5 * decay(t, 0.06) + 0.25 * decay(t - 0.09, 0.08));
  }],
  swish: [0.22, 0.3, (rate) => {
    const air = muffled(rate, (t) => 500 + 9000 * t);
    return (t) => air(t) * Math.sin((Math.PI * t) / 0.22) ** 2;
  }],
  // Links that strike one after another. The overtones of metal are not multiples of its pitch.
  chain: [0.35, 0.3, () => (t) => [0, 0.04, 0.075, 0.13, 0.17].reduce((sum, start, link) => {
    const pitch = 2100 + 370 * ((link * 3) % 5);
    return sum + decay(t - start, 0.03) * (tone(pitch, t) + 0.6 * tone(pitch * 1.59, t) + 0.4 * tone(pitch * 2.3, t));
  }, 0)],
  step: [0.14, 0.16, (rate) => {
    const ground = muffled(rate, (t) => 350 + 1500 * decay(t, 0.02));
    return (t) => Math.min(t / 0.004, 1) * (ground(t) * decay(t, 0.035) + 0.08 * tone(85, t) * decay(t, 0.025));
  }],
  impact: [0.35, 0.7, (rate) => {
    const splinters = muffled(rate, (t) => 300 + 2500 * decay(t, 0.015));
    return (t) => tone(55 + 70 * decay(t, 0.04), t) * decay(t, 0.07) + 2 * splinters(t) * decay(t, 0.04);
  }],
};
const OTHER_NAMES: Record<string, string> = { whip_crack: 'crack', steps: 'step' };

/** A built-in sound's samples, or `undefined` if there is none of this name. */
export function synthesise(name: string, rate: number): Float32Array<ArrayBuffer> | undefined {
  const [, recipe] = Object.entries(RECIPES).find(([known]) => known === name || known === OTHER_NAMES[name]) ?? [];
  if (!recipe) return undefined;
  const [seconds, peak, makeWave] = recipe;
  const wave = makeWave(rate);
  const samples = Float32Array.from({ length: Math.round(seconds * rate) }, (_, index) => wave(index / rate) * Math.min((seconds - index / rate) / 0.02, 1));
  const gain = peak / samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  return samples.map((sample) => sample * gain);
}
