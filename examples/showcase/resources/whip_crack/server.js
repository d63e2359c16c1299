'use strict';
// A whip whose lash follows a track, so that every client shows exactly the same crack.
const crackTrack = require('./track');

const REST = { RightArm: [25, 0, 0], RightForeArm: [0, 0, 45], Spine: [0, 0, 0] };

kcds.characters.Animations.define('whip_crack', {
  keys: [
    { time: 0, pose: REST },
    { time: 0.7, pose: { RightArm: [150, 0, 0], RightForeArm: [0, 0, 40], Spine: [6, 0, -12] } },
    { time: 0.98, pose: { RightArm: [62, 0, 0], RightForeArm: [0, 0, 8], Spine: [-8, 0, 10] } },
    { time: 1.25, pose: { RightArm: [55, 0, 0], RightForeArm: [0, 0, 12], Spine: [-6, 0, 8] } },
    { time: 2, pose: REST },
  ],
  blend: 'smooth',
  lashTrack: crackTrack(2),
  events: [{ time: 1.12, kind: 'sound', name: 'whip_crack', joint: 'RightHand' }],
});

kcds.core.Exports.register('begin', (/** @type {Whipcord.Player} */ player) => {
  player.setPhysicalProp({ kind: 'whip', length: 1.8, grip: { pitch: 20 } });
  player.playAnimation('whip_crack', { upperBody: true });
});
