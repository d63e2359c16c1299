'use strict';
// Tests outside any resource run against the whole server.

/** @param {number[]} a @param {number[]} b */
const distance = (a, b) => Math.hypot(...a.map((part, axis) => part - b[axis]));

test('newcomers get the acts in turn, and a late one sees them all in the camp', async (t) => {
  await t.join('Ada');
  await t.join('Bo');
  const view = await (await t.join('Cy', { link: 'poor' })).view();
  t.equal(view.players.map((player) => player.physicalProp?.kind), ['whip', 'rope', 'chain']);
  t.ok(view.props.length > 0);
});

test('the whip cracks once a loop, with its tip at over 20 m/s', async (t) => {
  const frames = await (await t.join('Ada')).watch(2);
  const tips = frames.map((frame) => frame.players[0].lash?.at(-1) ?? []);
  t.ok(Math.max(...tips.slice(1).map((tip, index) => distance(tip, tips[index]) * 60)) > 20);
  t.equal(frames.flatMap((frame) => frame.effects).filter((effect) => effect.kind === 'sound').length, 1);
});

test('keys change the act and the camera', async (t) => {
  const ada = await t.join('Ada');
  await ada.press('3');
  t.equal(ada.player.physicalProp?.kind, 'chain');
  await ada.press('V');
  t.ok((await ada.view()).camera);
  await ada.press('v');
  t.equal((await ada.view()).camera, null);
});

test("the demo's visitor cracks the whip once for a press of Space, however impatient", async (t) => {
  const you = await t.join('You');
  /** @param {number} seconds */
  const cracks = async (seconds) => (await you.watch(seconds)).flatMap((frame) => frame.effects).length;
  t.equal([you.player.physicalProp?.kind, await cracks(2)], ['whip', 0]);
  await you.press('space');
  await t.advance(0.4);
  await you.press('space');
  t.equal([await cracks(0.7), await cracks(3)], [1, 0]);
});

test('Space takes up the whip in place of another act', async (t) => {
  const ada = await t.join('Ada');
  await ada.press('3');
  await ada.press('space');
  t.equal([ada.player.physicalProp?.kind, ada.player.animation?.name, ada.player.poseAnimation], ['whip', 'whip_crack', null]);
});
