'use strict';
// The first players get 512 KB of state each, as fast as a script may send it to a hundred viewers.
const waiting = [];
let given = 0;
kcds.core.Events.on('playerReady', (player) => waiting.push(player));
const timer = setInterval(() => {
  const player = waiting.shift();
  if (!player) return;
  for (let key = 0; key < 128; key++) player.state.set(`key${key}`, `${player.id} ${key}`.padEnd(4000, 'x'));
  if (++given === require('./count.js')) {
    clearInterval(timer);
    console.log('the state is set');
  }
}, 400);
