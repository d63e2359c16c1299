'use strict';

test('three hits win, and the win outlasts a restart', async (t) => {
  const ada = await t.join('Ada', { link: 'average' });
  const bo = await t.join('Bo', { link: 'average' });
  for (const hits of [1, 2, 0]) {
    await ada.say('/strike');
    await t.advance(1);
    t.equal((await bo.sees(ada.player)).state.hits, hits);
  }
  await t.restart('duel_scores');
  await bo.say('/top');
  t.equal((await bo.view()).chat.at(-1), 'Server: Ada 1');
});

test('a rival out of reach is not hit', async (t) => {
  const ada = await t.join('Ada');
  const bo = await t.join('Bo');
  await bo.moveTo({ x: 6, y: 0, z: 0 });
  await ada.emit('strike');
  t.equal(ada.player.animation?.name, 'duel_strike');
  await t.advance(1);
  t.equal(ada.player.state.get('hits'), 0);
});
