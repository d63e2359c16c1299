// Where the sun is at an hour of the day, and the colours that it gives.
import { Color, MathUtils, Vector3 } from 'three';

/** The hour of a world whose scripts set none. */
export const USUAL_HOUR = 10;

/** The colours of the sun or the moon, the horizon, the low sky and the zenith, and then how bright the sun and the rest are. */
type Mood = [number, number, number, number, number, number];
const NIGHT: Mood = [0x9db4ff, 0x1b2440, 0x141d3a, 0x070b1c, 0.55, 0.22];
const TWILIGHT: Mood = [0xff8a4a, 0x8a5f62, 0x565a8c, 0x232c5c, 0, 0.42];
const SUNSET: Mood = [0xffa55e, 0xf7c68f, 0xd9b3a6, 0x5074b4, 2.3, 0.75];
const DAY: Mood = [0xffe8c6, 0xe9e4d2, 0xa9cde6, 0x4f8ed0, 2.95, 1];
/** Each mood with the sine of the sun's height at which it holds. */
const MOODS: [number, Mood][] = [[-0.16, NIGHT], [-0.03, TWILIGHT], [0.08, SUNSET], [0.36, DAY]];

export class Daylight {
  /** Toward the sun. */
  readonly sun = new Vector3();
  /** Toward whichever of the sun and the moon casts the shadows. */
  readonly light = new Vector3();
  readonly colors = [new Color(), new Color(), new Color(), new Color()] as const;
  directStrength = 0;
  /** From 0 to 1. */
  ambientStrength = 0;

  setHour(hour: number): void {
    // It rises in the east at 6, and is in the south at noon.
    const angle = ((hour - 12) * Math.PI) / 12;
    const { z: height } = this.sun.set(-Math.sin(angle), -0.78 * Math.cos(angle), 0.62 * Math.cos(angle)).normalize();
    this.light.copy(this.sun).multiplyScalar(height < -0.03 ? -1 : 1);
    // A light that grazes the ground would stretch shadows beyond their map.
    this.light.setZ(Math.max(this.light.z, 0.2)).normalize();

    const next = MathUtils.clamp(MOODS.filter(([from]) => from < height).length, 1, MOODS.length - 1);
    const [[low, darker], [high, brighter]] = MOODS.slice(next - 1) as [[number, Mood], [number, Mood]];
    const share = MathUtils.clamp(MathUtils.inverseLerp(low, high, height), 0, 1);
    this.colors.forEach((color, index) => color.set(darker[index] ?? 0).lerp(new Color(brighter[index]), share));
    this.directStrength = MathUtils.lerp(darker[4], brighter[4], share);
    this.ambientStrength = MathUtils.lerp(darker[5], brighter[5], share);
  }
}
