'use strict';
// A guard in a cloak walks his round of the camp, and his hound follows. In chat, /guard dresses you as he is.
const { Events } = kcds.core;
const { Npc } = kcds.characters;

const ROUND = [[6, -8], [-5, -9], [-9, 0], [0, 9], [9, 0]].map(([x, y]) => ({ x, y, z: 0 }));

const guard = Npc.create({ position: ROUND[0], model: 'guard' });
guard.wear('back', 'cloak');
guard.patrol(ROUND, { waitSeconds: 2 });

Npc.create({ position: { x: 7, y: -7, z: 0 }, model: 'hound' }).follow(guard, { radius: 1.5, speed: 1.6 });

Events.on('patrolWaypoint', (npc, { waypointIndex }) => {
  if (npc !== guard || waypointIndex !== 1) return;
  guard.playAnimation('Wave');
  guard.say('All is well!');
});

Events.on('lashHit', (attacker, victim) => {
  if (victim === guard) guard.say('Mind that whip!');
});

Events.on('playerCommand', (player, command) => {
  if (command !== 'guard') return;
  const isDressed = player.model !== null;
  player.setModel(isDressed ? null : 'guard');
  player.wear('back', isDressed ? null : 'cloak');
});
