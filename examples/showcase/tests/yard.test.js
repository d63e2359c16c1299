'use strict';
const crates = () => kcds.world.Prop.all().filter((prop) => prop.physics === 'rigid' && prop.model === 'shape:box');

test('the steps and the ramp both lead onto the terrace', async (t) => {
  const you = await t.join('You');
  for (const [start, east, north] of /** @type {const} */ ([[{ x: -3.5, y: -15.5, z: 0 }, 0, -1.5], [{ x: -9, y: -20.5, z: 0 }, 1.5, 0]])) {
    you.player.teleport(start);
    await t.advance(0.5);
    await you.walk(east, north);
    await t.advance(3.5);
    await you.walk(0, 0);
    t.near(you.player.position.z, 1.2, 0.01);
  }
});

test('a crack knocks crates off the bench, and they are stacked again when the yard is empty', async (t) => {
  const you = await t.join('You');
  const lowest = () => Math.min(...crates().map((crate) => crate.position.z));
  you.player.spawn({ x: 1.3, y: -19.2, z: 0 }, { z: 0 });
  await t.advance(2);
  t.near(lowest(), 0.7, 0.01);
  t.equal(kcds.world.World.entitiesAround({ x: 1.5, y: -17, z: 1.2 }, 0.9).length, 6);
  await you.press('space');
  await t.advance(4);
  t.ok(lowest() < 0.5);
  you.player.teleport({ x: 0, y: -5, z: 0 });
  await t.advance(1);
  t.near(lowest(), 0.7, 0.01);
});

test('the flag flies in the wind, and the weight swings on its chain', async (t) => {
  const you = await t.join('You');
  const [weight] = kcds.world.Prop.all().filter((prop) => prop.model === 'shape:sphere');
  weight.setVelocity({ x: 0, y: 2, z: 0 });
  await t.advance(2);
  const { cloths, ropes } = await you.view();
  t.ok(Math.max(...cloths[0].points.map(([x]) => x)) > 2.7);
  const chain = ropes.find((rope) => rope.points[0][2] === 3.3)?.points ?? [];
  t.ok(Math.abs(chain[chain.length - 1][1] + 19) > 0.2);
  t.ok(weight.position.z > 0.7);
});
