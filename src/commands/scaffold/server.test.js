'use strict';

test('a newcomer holds a whip', async (t) => {
  const ada = await t.join('Ada');
  t.matches(ada.player.physicalProp, { kind: 'whip', length: 1.8 });
});

test('others see the crack, and see it end', async (t) => {
  const ada = await t.join('Ada');
  const bo = await t.join('Bo', { link: 'good' });
  await ada.say('/crack');
  t.matches(await bo.sees(ada.player), { animation: { name: 'crack' } });
  await t.advance(2);
  t.equal((await bo.sees(ada.player)).animation, null);
});
