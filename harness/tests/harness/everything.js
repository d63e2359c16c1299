// One of everything that a resource can own, made at load, in a timer, in an event and inside an export.
const { Events, Exports, Messages, Chat, Storage } = kcds.core;
const { Animations } = kcds.characters;
const spawn = (model) => kcds.world.Prop.spawn(model, { x: 0, y: 0, z: 0 });
const swing = { keys: [{ time: 0, pose: {} }, { time: 1, pose: { RightArm: [Math.random() * 90, 0, 0] } }] };

spawn('load');
Animations.define('all_swing', swing);
Animations.defineBlend('all_blend', [{ animation: 'all_swing', at: [0] }]);
setTimeout(() => spawn('timer'));
setInterval(() => Events.broadcast('beat'), 500);
Exports.register('make', () => spawn('export'));
Messages.handle('ask', (payload, reply) => reply(1));
Events.fromClient('hello', () => spawn('client'));
Events.listen('own', () => {});
Chat.setChatRelay(false);
Storage.get('key');
Events.on('playerReady', (player) => {
  spawn('event');
  player.setPhysicalProp({ kind: 'whip' });
  player.setPoseAnimation(swing);
  player.playAnimation('all_swing', { lockMovement: true, props: [{ model: 'cup' }] });
  player.playLayer('all_blend');
  player.lookAt(player.attachProp({ model: 'hat' }));
  player.state.set('score', 1);
  player.state.onChange(null, () => {});
});
