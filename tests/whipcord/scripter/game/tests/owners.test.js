const { onClient, onServer, v } = require('./arena.js');
const { Bans, Commands, Events } = kcds.core;

function registerPay() {
  const calls = [];
  const args = [{ name: 'who', type: 'player' }, { name: 'coins', type: 'number' }, { name: 'why', type: 'text', optional: true }];
  Commands.register('pay', { help: 'Gives coins.', args }, (player, who, ...rest) => calls.push([player?.nickname ?? null, who.nickname, ...rest]));
  return calls;
}

test('a command gets typed values, from chat and from the console', async (t) => {
  const calls = registerPay();
  const [ada] = [await t.join('Ada'), await t.join('Old Bo')];
  await ada.say('/PAY bo 2.5 for the  "good" work');
  await t.console('pay "Old Bo" -1');
  t.equal(calls, [['Ada', 'Old Bo', 2.5, 'for the  "good" work'], [null, 'Old Bo', -1, undefined]]);
});

test('wrong use and an unclear name get the usage', async (t) => {
  const calls = registerPay();
  const [ada] = [await t.join('Ada'), await t.join('Bob'), await t.join('Bobby')];
  for (const [line, cause] of [['', '<who> is missing'], ['ada NaN', 'must be a number'], ['bo 1', 'could be Bob (id'], ['zed 1', 'No player is named']]) {
    await ada.say(`/pay ${line}`);
    const answer = (await ada.view()).chat.at(-1);
    t.ok(answer.includes(cause) && answer.endsWith('Usage: /pay <who> <coins> [why]'), answer);
  }
  await ada.say('/pay bob 1');
  t.equal(calls, [['Ada', 'Bob', 1, undefined]]);
});

test('only someone with its permission can see or use a command', async (t) => {
  const users = [];
  Commands.register('reset', { permission: 'arena.reset' }, (player) => users.push(player.nickname));
  Commands.register('wave', { help: 'Waves.' }, () => {});
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  t.grant(ada, 'arena.reset');
  for (const line of ['/reset', '/help', '/wvae']) for (const client of [ada, bo]) await client.say(line);
  t.equal([users, ada.player.can('arena.reset'), bo.player.can('arena.reset')], [['Ada'], true, false]);
  const [hers, his] = [await ada.view(), await bo.view()];
  t.equal([hers.commands, his.commands], [['reset', 'wave'], ['wave']]);
  t.equal(his.chat.slice(0, 2), ["Server: You don't have permission to use /reset.", 'Server: /wave – Waves.']);
  t.ok(/did you mean .?wave/.test(his.chat[2]), his.chat[2]);
  t.throws(() => onServer("Commands.register('wave', {}, () => {})"), 'already has the command');
});

test('a ban disconnects, is listed, and can be lifted', async (t) => {
  const ada = await t.join('Ada');
  const { identity } = ada.player;
  ada.player.ban('cheating');
  Bans.add('::ffff:192.0.2.7');
  await t.advance(0.5);
  t.ok((await ada.view()).closed.includes('cheating'));
  t.equal(Bans.list().map((ban) => [ban.identity ?? ban.ip, ban.nickname, ban.reason]).sort(), [['192.0.2.7', '', ''], [identity, 'Ada', 'cheating']].sort());
  t.equal([Bans.remove(identity), Bans.remove(identity), Bans.list().length], [true, false, 1]);
  Bans.add('2001:db8::1');
  t.equal([Bans.remove('2001:db8:0:1::1'), Bans.remove('2001:db8::2')], [false, true]);
  t.throws(() => Bans.add('Ada'), 'an identity or an IP address');
});

test("the owner's settings lie over the manifest's", async (t) => {
  t.equal(onServer("['rounds', 'title', 'other'].map((key) => Config.get(key) ?? null)"), [5, 'Arena', null]);
});

test("the world's state reaches late joiners and their scripts", async (t) => {
  kcds.world.World.state.set('round', { number: 1 });
  const ada = await t.join('Ada');
  t.equal(await onClient(t, ada, "World.state.onChange('round', (...change) => (globalThis.change = change)); World.state.get('round')"), { number: 1 });
  kcds.world.World.state.set('round', 2);
  await t.advance(0.2);
  t.equal(await onClient(t, ada, 'change.slice(0, 2)'), [2, { number: 1 }]);
});

test('an honest client keeps to its top speed, even on a poor link, and a jump ahead is undone', async (t) => {
  const ada = await t.join('Ada', { link: 'poor' });
  const undone = [];
  Events.on('playerBlocked', (_, position) => undone.push(position));
  await ada.walk(4.5, 0);
  ada.player.maxSpeed = 2;
  await t.advance(3);
  const before = ada.player.position.x;
  await t.advance(20);
  t.near([ada.player.position.x - before, undone.length], [40, 0], 0.99);
  await ada.walk(0, 0);
  await t.advance(2);
  const { x } = ada.player.position;
  await ada.moveTo(v(x + 10, 0));
  await t.advance(1);
  t.near([ada.player.position.x, (await ada.sees(ada.player)).position[0], undone.length], [x, x, 1], 0.05);
});

test('lowering a top speed twice in a row undoes no honest move', async (t) => {
  const ada = await t.join('Ada', { link: 'poor' });
  let undone = 0;
  Events.on('playerBlocked', () => undone++);
  await ada.walk(7, 0);
  for (let round = 0; round < 5; round++) {
    for (const [speed, seconds] of [[7, 3], [0.5, 0.05], [0.4, 3]]) {
      ada.player.maxSpeed = speed;
      await t.advance(seconds);
    }
  }
  t.equal(undone, 0);
});

test('a frozen player stays, whatever their client says', async (t) => {
  const ada = await t.join('Ada');
  const { position } = ada.player;
  ada.player.frozen = true;
  await ada.moveTo(position.clone().add(v(1, 0)));
  await ada.walk(0, 3);
  await t.advance(1);
  t.near(ada.player.position.distance(position), 0, 0.01);
  ada.player.frozen = false;
  await ada.walk(0, 3);
  await t.advance(1);
  t.near(ada.player.position.distance(position), 3, 0.5);
});

test('a test can read the requests that scripts have made', async (t) => {
  t.stubFetch('https://example.com/hook', { body: 'ok' });
  onServer("void fetch('https://example.com/hook', { method: 'POST', headers: { 'X-Kind': 'win' }, body: 'Ada' })");
  await t.advance(0.2);
  t.matches(t.fetches(), [{ method: 'POST', url: 'https://example.com/hook', headers: { 'x-kind': 'win' }, body: 'Ada' }]);
});
