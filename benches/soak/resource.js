// Keeps a little of everything changing for as long as it runs.
const { Events, Storage } = kcds.core;
const { Player } = kcds.players;

kcds.characters.Animations.define('soak_wave', {
  keys: [{ time: 0, pose: {} }, { time: 1, pose: { RightArm: [Math.random() * 90, 0, 0] } }],
});
Events.on('playerReady', (player) => {
  player.setPhysicalProp({ kind: 'whip' });
  player.attachProp({ model: 'hat', joint: 'Head' });
  player.state.set('since', Date.now());
});
Events.on('playerDisconnect', () => { Storage.update('departures', (count) => (count ?? 0) + 1); });
setInterval(() => {
  const players = Player.all();
  players[Math.floor(Math.random() * players.length)]?.playAnimation('soak_wave', { loop: false });
}, 200);
