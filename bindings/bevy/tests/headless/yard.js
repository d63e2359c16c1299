// A player who swings a whip, a walker with a glTF model, and one of each other kind of thing.
const { Events } = kcds.core;
const { Animations, Npc } = kcds.characters;
const { Prop, Rope } = kcds.world;

Animations.define('swing', { keys: [20, 150, 20].map((angle, index) => ({ time: index * 0.6, pose: { RightArm: [angle, 0, 0] } })) });
const walker = Npc.create({ position: { x: 4, y: -3, z: 0 }, model: 'figure' });
walker.patrol([{ x: -5, y: -8, z: 0 }, { x: 4, y: -3, z: 0 }]);
const ramp = Prop.spawn('shape:ramp', { x: 10, y: 20, z: 0 }, { x: 0, y: 0, z: 90 }, { x: 2, y: 4, z: 3 });
const flag = Prop.spawn('shape:sheet', { x: 0, y: 5, z: 3 });
flag.setCloth({ pin: 'left' });
Rope.create({ length: 3, from: { x: -4, y: 4, z: 3 }, to: { x: -6, y: 4, z: 3 } });

Events.on('playerReady', (player) => {
  player.spawn({ x: 1, y: 2, z: 0 }, { x: 0, y: 0, z: 40 });
  player.setPhysicalProp({ kind: 'whip' });
  player.playAnimation('swing');
});
Events.fromClient('clear', () => {
  walker.remove();
  ramp.destroy();
  flag.destroy();
});
