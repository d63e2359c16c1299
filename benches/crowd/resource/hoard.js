'use strict';
// Everyone gets 512 KB of state, which every other client is sent.
kcds.core.Events.on('playerReady', (player) => {
  for (let key = 0; key < 128; key++) player.state.set(`key${key}`, `${player.id} ${key}`.padEnd(4000, 'x'));
});
