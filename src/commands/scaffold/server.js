'use strict';
// Everyone who joins holds a whip, and /crack swings it.
const { Chat, Events } = kcds.core;

kcds.characters.Animations.define('crack', {
  keys: [
    { time: 0, pose: { RightArm: [20, 0, 0] } },
    { time: 0.5, pose: { RightArm: [150, 0, 0], RightForeArm: [0, 0, 50] } },
    { time: 0.7, pose: { RightArm: [60, 0, 0] } },
    { time: 1.2, pose: { RightArm: [20, 0, 0] } },
  ],
  loop: false,
});

Events.on('playerReady', (player) => {
  player.setPhysicalProp({ kind: 'whip', length: 1.8 });
  Chat.sendToPlayer(player, 'Type /crack to swing your whip.');
});

Events.on('playerCommand', (player, command) => {
  if (command === 'crack') player.playAnimation('crack', { upperBody: true, hold: false });
});
