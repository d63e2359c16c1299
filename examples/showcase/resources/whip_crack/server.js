'use strict';
// A whip whose lash follows a track, so that every client shows exactly the same crack.
const crackTrack = require('./track');

const CRACK_TIME = 1.12;

/**
 * The left arm swings against the right, and the head keeps to the front.
 * @param {number} raise @param {number} bend of the whip's arm and its elbow, in degrees
 * @param {number} throwing from −1 (drawn back) to 1 (thrown)
 * @returns {Record<string, [number, number, number]>}
 */
const pose = (raise, bend, throwing) => ({
  RightArm: [raise, 0, -8],
  RightForeArm: [0, 0, bend],
  LeftArm: [-5 - 45 * throwing, 14, 0],
  LeftForeArm: [0, 0, 20 + 35 * Math.abs(throwing)],
  Spine: [-9 * throwing, 0, 14 * throwing],
  Neck: [8 * throwing, 0, -14 * throwing],
});

kcds.characters.Animations.define('whip_crack', {
  keys: [
    { time: 0, pose: pose(22, 38, 0) },
    { time: 0.72, pose: pose(145, 35, -1) },
    { time: 1, pose: pose(98, 12, 1) },
    { time: 1.25, pose: pose(68, 10, 0.9) },
    { time: 2, pose: pose(22, 38, 0) },
  ],
  blend: 'smooth',
  lashTrack: crackTrack(2),
  events: [{ time: CRACK_TIME, kind: 'sound', name: 'whip_crack', joint: 'RightHand' }],
});

/** @param {Whipcord.Player} player */
function arm(player) {
  if (player.physicalProp?.kind === 'whip') return;
  player.setPhysicalProp({ kind: 'whip', length: 2.2, grip: { pitch: 20 }, physics: { thickness: 0.024 } });
}

kcds.core.Exports.register('arm', arm);

kcds.core.Exports.register('begin', (/** @type {Whipcord.Player} */ player) => {
  arm(player);
  player.playAnimation('whip_crack', { upperBody: true });
});

kcds.core.Exports.register('crack', (/** @type {Whipcord.Player} */ player) => {
  // A whip that is already being drawn back goes on from there, so that impatient presses still end in a crack.
  const reached = player.animation?.name === 'whip_crack' ? player.animation.time : 0;
  arm(player);
  player.playAnimation('whip_crack', { upperBody: true, loop: false, hold: false, speed: 1.3, time: reached < CRACK_TIME ? reached : 0 });
});
