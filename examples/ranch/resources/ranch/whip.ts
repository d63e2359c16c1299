// The whip. Its lash follows a track, so every client shows the same crack and hears it when the tip is fastest.
import { scare } from './herd.ts';
import { phase } from './round.ts';
import { CRACK, RECOVERY_MS, WIND_UP_MS, tipOf } from './shared.ts';

const LENGTH = 2.4;
/** The lash crosses the body by this many degrees, or a camera behind the player would see it edge on. */
const SLANT = 16;
const [SECONDS, RATE, PIECES] = [1, 60, 14];

/** Goes smoothly from 0 to 1 between two times. */
function during(start: number, end: number, time: number): number {
  const share = Math.min(Math.max((time - start) / (end - start), 0), 1);
  return (1 - Math.cos(Math.PI * share)) / 2;
}

/** A piece's pitch in degrees, where 0 is ahead and 180 is behind. `place` is 0 at the handle and 1 at the tip. */
function pitch(time: number, place: number): number {
  const behind = 180 - 25 * (1 - place) * during(0, 0.2, time);
  // The turn reaches the tip last and passes it fastest, which is what makes a whip crack.
  const turn = 0.16 + 0.18 * place ** 0.7;
  const thrown = during(turn, turn + 0.17 - 0.11 * place, time);
  // It ends lying on the ground, where physics takes it over.
  const sunk = during(0.45, SECONDS, time);
  return behind * (1 - thrown) - 45 * sunk * (1 - during(0.1, 0.35, place)) - 35 * sunk * (1 - sunk);
}

kcds.characters.Animations.define('crack', {
  keys: [
    { time: 0, pose: { RightArm: [40, 0, -10], RightForeArm: [0, 0, 60] } },
    { time: 0.17, pose: { RightArm: [140, 0, -10], RightForeArm: [0, 0, 45], Spine: [8, 0, -12], LeftArm: [30, 14, 0] } },
    { time: 0.4, pose: { RightArm: [85, 0, -5], RightForeArm: [0, 0, 8], Spine: [-10, 0, 14], LeftArm: [-35, 14, 0] } },
    { time: SECONDS, pose: { RightArm: [0, 0, 0], RightForeArm: [0, 0, 0] } },
  ],
  blend: 'smooth',
  loop: false,
  lashTrack: {
    rate: RATE,
    length: LENGTH,
    space: 'body',
    frames: Array.from({ length: SECONDS * RATE + 1 }, (_, frame) =>
      Array.from({ length: PIECES }, (_, piece) => [SLANT, pitch(frame / RATE, piece / (PIECES - 1))]).flat()),
  },
});

export function arm(player: Whipcord.Player): void {
  player.setPhysicalProp({ kind: 'whip', length: LENGTH, grip: { pitch: 20 }, physics: { thickness: 0.03 } });
}

const recovering = new Set<Whipcord.Player>();

export function crack(player: Whipcord.Player): void {
  // A client could send this as often as it likes. An honest one's may come a little early, since its link's delay varies.
  if (recovering.has(player)) return;
  recovering.add(player);
  setTimeout(() => recovering.delete(player), RECOVERY_MS * 0.6);
  player.playAnimation('crack', CRACK);
  setTimeout(() => {
    if (player.ready && phase === 'herding') scare(tipOf(player), player);
  }, WIND_UP_MS);
}
