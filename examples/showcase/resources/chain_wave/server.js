'use strict';
// A heavy chain in one hand, and a wave with the other. The wave is small enough to be a pose animation.
/** @param {number} elbow */
const arm = (elbow) => ({ LeftArm: [135, 0, 0], LeftForeArm: [0, 0, elbow], RightArm: [35, 0, 0] });

kcds.core.Exports.register('begin', (/** @type {Whipcord.Player} */ player) => {
  player.setPhysicalProp({ kind: 'chain', length: 1.5, physics: { mass: 4, thickness: 0.04, bend: 45 } });
  player.setPoseAnimation({
    keys: [
      { time: 0, pose: arm(10) },
      { time: 0.4, pose: arm(65) },
      { time: 0.8, pose: arm(10) },
    ],
  });
});
