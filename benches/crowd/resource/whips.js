'use strict';
// Everyone holds a whip and swings it for as long as they stay.
const REST = { RightArm: [25, 0, 0], RightForeArm: [0, 0, 45] };

kcds.characters.Animations.define('swing', {
  keys: [
    { time: 0, pose: REST },
    { time: 0.7, pose: { RightArm: [150, 0, 0], RightForeArm: [0, 0, 40] } },
    { time: 1, pose: { RightArm: [60, 0, 0], RightForeArm: [0, 0, 10] } },
    { time: 2, pose: REST },
  ],
  loop: true,
});

kcds.core.Events.on('playerReady', (player) => {
  player.setPhysicalProp({ kind: 'whip' });
  player.playAnimation('swing', { upperBody: true });
});
