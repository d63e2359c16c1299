'use strict';

test('the guard walks his whole round in his cloak, and the hound keeps up', async (t) => {
  const you = await t.join('You');
  /** @type {number[]} */
  const reached = [];
  kcds.core.Events.on('patrolWaypoint', (npc, { waypointIndex }) => void reached.push(waypointIndex));
  await t.advance(60);
  t.equal(new Set(reached).size, 5);
  const [guard, hound] = (await you.view()).npcs;
  t.equal([guard.model, guard.worn, hound.model], ['guard', { back: 'cloak' }, 'hound']);
  t.ok(Math.hypot(...guard.position.map((metres, axis) => metres - hound.position[axis])) < 3);
});

test('/guard gives a player his model, and takes it away again', async (t) => {
  const you = await t.join('You');
  for (const model of ['guard', null]) {
    await you.say('/guard');
    t.equal((await you.view()).players[0].model, model);
  }
});
