const { onClient, v } = require('./arena.js');
const { Audio, Light, Marker, Prop, Vfx, World } = kcds.world;

const names = (list) => list.map(({ name }) => name);

test('a sound reaches those who are in its range, or on its list', async (t) => {
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  bo.player.teleport(v(40, 0));
  await t.advance(0.3);
  Audio.playAt('bell', v(1, 2), { range: 10, pitch: 2, volume: 0.5 });
  Audio.play('impact', { players: [bo.player] });
  Audio.playFrom('chain', bo.player, { range: 100 });
  await t.advance(0.3);
  const [near, far] = [(await ada.view()).sounds, (await bo.view()).sounds];
  t.equal([names(near), names(far)], [['bell', 'chain'], ['impact', 'chain']]);
  t.equal(near[0], { name: 'bell', position: [1, 2, 0], volume: 0.5, pitch: 2, loop: false });
});

test('a late joiner hears a loop, but no sound that is over', async (t) => {
  const loop = Audio.loopAt('bell', v(0, 0));
  Audio.play('impact');
  await t.advance(1);
  const ada = await t.join('Ada');
  t.matches((await ada.view()).sounds, [{ name: 'bell', loop: true }]);
  t.equal([Audio.stopLoop(loop), Audio.stopLoop(loop)], [true, false]);
  await t.advance(0.2);
  t.equal((await ada.view()).loops, []);
});

test('an unknown sound or effect, or a wrong file, is reported once with the nearest name', async (t) => {
  const ada = await t.join('Ada');
  for (let count = 0; count < 3; count++) t.equal([Audio.play('bel'), Vfx.burst('confeti', v(0, 0)), Vfx.spawn('wrong', v(0, 0))], [false, false, null]);
  await t.advance(0.2);
  const log = await t.log();
  for (const pattern of [/bel\b.*did you mean .?bell/, /confeti.*did you mean .?confetti/, /wrong\.json.*cuont.*did you mean .?count/]) {
    t.equal(log.filter((line) => pattern.test(line)).length, 1, log.join('\n'));
  }
  t.matches(await ada.view(), { sounds: [], bursts: [], emitters: [] });
});

test('a client script plays sounds and effects for itself alone', async (t) => {
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  await onClient(t, ada, "Audio.play('bell'); Vfx.burst('petals', v(1, 0)); World.setHour(3)");
  t.matches(await ada.view(), { sounds: [{ name: 'bell' }], bursts: [{ name: 'petals', position: [1, 0, 0] }], hour: 3 });
  t.matches(await bo.view(), { sounds: [], bursts: [], hour: 10 });
});

test('a light follows its prop and goes with it, and a marker can be for one player', async (t) => {
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  const lamp = Prop.spawn('shape:box', v(5, 0));
  Light.spawn(lamp, { color: '#ff0000', radius: 4, offset: v(0, 0, 2) });
  Marker.place(null, v(0, 3), { shape: 'column' }).showOnlyTo(bo.player);
  lamp.position = v(6, 1);
  await t.advance(0.5);
  t.matches(await ada.view(), { lights: [{ position: [6, 1, 2], color: '#ff0000', radius: 4 }], markers: [] });
  lamp.destroy();
  await t.advance(0.2);
  t.matches(await bo.view(), { lights: [], markers: [{ shape: 'column', position: [0, 3, 0] }] });
});

test('the day runs on the shared clock, and goes round at midnight', async (t) => {
  World.setHour(23);
  World.setTimeScale(360);
  await t.advance(15);
  const ada = await t.join('Ada', { link: 'average' });
  const [seen, own] = [(await ada.view()).hour, World.getHour()];
  t.near(seen, own, 0.03);
  t.ok(own >= 0.5 && own < 0.8, String(own));
});

test('there are limits to the sounds in a tick, and to lasting things', async (t) => {
  t.equal(Array.from({ length: 300 }, () => Audio.play('bell')).filter(Boolean).length, 256);
  t.equal((await t.log()).filter((line) => line.includes('too many sounds')).length, 1);
  for (let count = 0; count < 4096; count++) Light.spawn(v(0, 0));
  t.throws(() => Marker.place(null, v(0, 0)), '4096');
  World.setHour(5);
});

test('what was made for certain players goes with the last of them', async (t) => {
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  const [own, shared] = [[ada.player], [ada.player, bo.player]].map((players) => Marker.place(null, v(0, 0), { players }));
  await ada.leave();
  t.equal([own.destroy(), shared.destroy()], [false, true]);
});

test("a client script's effects go with the prop that they are on", async (t) => {
  const ada = await t.join('Ada');
  const lamp = Prop.spawn('shape:box', v(5, 0));
  await t.advance(0.3);
  await onClient(t, ada, "const [lamp] = Prop.all(); Light.spawn(lamp); Audio.loopAt('bell', lamp)");
  t.matches(await ada.view(), { lights: [{}], loops: [{}] });
  lamp.destroy();
  await t.advance(0.3);
  t.matches(await ada.view(), { lights: [], loops: [] });
});
