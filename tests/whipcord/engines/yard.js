// Someone who stands still in the middle of a crack, and a few things for a client to read and answer.
const { Events } = kcds.core;

const holder = kcds.characters.Npc.create({ name: 'Zoë', position: { x: 3, y: 4, z: 0 }, rotation: { x: 0, y: 0, z: 30 } });
holder.setPhysicalProp({ kind: 'whip', length: 2.2 });
holder.playAnimation('whip_crack', { time: 1.1, speed: 0 });
kcds.world.Prop.spawn('shape:box', { x: 1, y: 2, z: 3 }).color = '#102030';
kcds.ui.Hud.set(null, 'team', { anchor: 'right', menu: { items: ['red', 'blue'] } });
Events.on('menuChoice', (player, _id, index) => player.emit('chose', index));
Events.fromClient('echo', (player, payload) => player.emit('echo', payload));
