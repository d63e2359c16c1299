const { onClient, onServer, v } = require('./arena.js');
const { Events } = kcds.core;
const { Hud } = kcds.ui;
const { World } = kcds.world;

test('a late joiner gets the widgets for everyone, and a countdown has run on', async (t) => {
  const ada = await t.join('Ada');
  Hud.set(null, 'clock', { countdown: { seconds: 60, label: 'Left' } });
  Hud.set(null, 'score', { anchor: 'topRight', table: { columns: ['Who', 'Points'], rows: [['<b>Ada</b>', 3]] } });
  Hud.set(ada.player, 'own', { text: ['one', 'two'] });
  await t.advance(20);
  const { hud } = await (await t.join('Bo')).view();
  t.equal(Object.keys(hud).sort(), ['clock', 'score']);
  t.near(hud.clock.countdown.seconds, 40, 0.5);
  t.equal(hud.score, { anchor: 'topRight', table: { columns: ['Who', 'Points'], rows: [['<b>Ada</b>', 3]] } });
  t.equal((await ada.view()).hud.own.text, 'one\ntwo');
});

test("a player's own widget takes the place of everyone's, until that is set again", async (t) => {
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  const shown = async () => {
    await t.advance(0.2);
    return [(await ada.view()).hud.a?.text ?? '', (await bo.view()).hud.a?.text ?? ''];
  };
  Hud.set(null, 'a', { text: 'all' });
  Hud.set(ada.player, 'a', { text: 'own' });
  t.equal(await shown(), ['own', 'all']);
  Hud.set(bo.player, 'a', null);
  t.equal(await shown(), ['own', '']);
  Hud.set(null, 'a', { text: 'again' });
  t.equal(await shown(), ['again', 'again']);
  Hud.set(null, 'a', null);
  t.equal(await shown(), ['', '']);
});

test('a wrong widget, or one too many, is refused with the cause', async (t) => {
  t.throws(() => Hud.set(null, 'a', { text: 'a', bar: { value: 1 } }), 'TypeError');
  t.throws(() => Hud.set(null, 'a', { anchor: 'topleft', text: 'a' }), 'topLeft');
  t.throws(() => Hud.set(null, 'a', { text: 'x'.repeat(4097) }), '4096');
  t.throws(() => Hud.set(null, 'a', { menu: { items: [] } }), 'items');
  for (let count = 0; count < 32; count++) Hud.set(null, `w${count}`, { text: count });
  t.throws(() => Hud.set(null, 'more', { text: 'a' }), 'RangeError');
  Hud.set(null, 'w0', { text: 'changed' });
  t.equal(Object.keys((await (await t.join('Ada')).view()).hud).length, 32);
});

test("a choice reaches the side that showed the menu, and only that", async (t) => {
  const ada = await t.join('Ada');
  const choices = [];
  Events.on('menuChoice', (player, id, index) => choices.push([player.nickname, id, index]));
  Hud.set(ada.player, 'team', { menu: { title: 'Team', items: ['Red', 'Blue'] } });
  await onClient(t, ada, "Events.on('menuChoice', (_, ...choice) => (globalThis.chosen = choice)); Hud.set('local', { menu: { items: ['Yes'] } })");
  await ada.choose('local', 0);
  await ada.choose('team', 1);
  t.equal([choices, await onClient(t, ada, 'chosen')], [[['Ada', 'team', 1]], ['local', 0]]);
});

test('a prompt shows within its radius, and its key works only there', async (t) => {
  const ada = await t.join('Ada');
  const users = [];
  World.addInteraction({ position: v(10, 0), text: 'ring', radius: 2, key: 'g' }, (player) => users.push(player.position.x));
  for (const [x, prompts] of [[7.5, []], [8.5, [{ text: 'ring', key: 'g' }]]]) {
    ada.player.teleport(v(x, 0));
    await t.advance(0.3);
    t.matches((await ada.view()).prompts, prompts);
    await ada.press('g');
  }
  t.near(users, [8.5], 0.01);
});

test('nameplates and overhead text reach the others', async (t) => {
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  ada.player.setNameplateText('Sheriff');
  ada.player.setNameplateColor('#ff8800');
  ada.player.setNameplateHealthVisible(true);
  ada.player.showOverheadText('Howdy', 1000);
  await t.advance(0.5);
  t.matches(await bo.sees(ada.player), { says: 'Howdy', nameplate: { text: 'Sheriff', color: '#ff8800', visible: true, healthVisible: true } });
  ada.player.setNameplateVisible(false);
  await t.advance(1);
  t.matches(await bo.sees(ada.player), { says: null, nameplate: { visible: false } });
});

test('keys have edges, and can be held', async (t) => {
  const ada = await t.join('Ada');
  await onClient(t, ada, "globalThis.seen = []; for (const [key, edge] of [['a', 'down'], ['b', 'up'], ['mouse1', 'both']]) Key.bind(key, edge, (...event) => seen.push(event.join(' ')))");
  for (const key of ['a', 'b', 'mouse1']) await ada.hold(key);
  t.equal(await onClient(t, ada, "[seen.splice(0), Key.isDown('b'), Key.isDown('c')]"), [['a down', 'mouse1 down'], true, false]);
  for (const key of ['a', 'b', 'mouse1']) await ada.release(key);
  t.equal(await onClient(t, ada, "[seen, Key.isDown('b')]"), [['b up', 'mouse1 up'], false]);
});

test('disabling the controls is counted', async (t) => {
  const ada = await t.join('Ada');
  for (const [source, disabled] of [['Controls.disable(); Controls.disable(); Controls.enable()', true], ['Controls.enable()', false]]) {
    await onClient(t, ada, source);
    t.equal((await ada.view()).controls.disabled, disabled);
  }
});

test('a point on a ray through the screen is shown at that place on the screen', async (t) => {
  const ada = await t.join('Ada');
  const [ray, pose, point] = await onClient(t, ada, 'const ray = Camera.rayFromScreen({ x: 0.5, y: -0.25, range: 10 }); [ray, Camera.getPose(), Hud.worldToScreen(ray.to)]');
  t.near(new kcds.math.Vector3(ray.to.x, ray.to.y, ray.to.z).distance(pose.position), 10, 1e-6);
  t.near([point.x, point.y], [0.5, -0.25], 1e-6);
});

test('everything goes when its resource stops, on both sides', async (t) => {
  const ada = await t.join('Ada');
  const parts = async () => {
    const { hud, prompts, markers, lights, emitters, loops, commands, webViews, worldState, controls, hour, players } = await ada.view();
    const counts = [hud, prompts, markers, lights, emitters, loops, commands, webViews, worldState].map((part) => Object.keys(part).length);
    return [counts, Object.values(controls).filter(Boolean).length, hour, players[0].nameplate.text, ada.player.frozen, ada.player.maxSpeed];
  };
  const effects = "Marker.place(null, v(0, 0)); Light.spawn(v(0, 0)); Vfx.spawn('fire', v(0, 0)); Audio.loopAt('bell', v(0, 0));";
  onServer(`${effects} const [ada] = Player.all(); Hud.set(null, 'a', { text: 'a' }); World.addInteraction({ entity: ada, text: 'use' }, () => {});
    Commands.register('hello', {}, () => {}); World.state.set('phase', 1); World.setHour(22); ada.setNameplateText('Sheriff'); ada.frozen = true; ada.maxSpeed = 2`);
  await onClient(t, ada, `${effects} Hud.set('b', { text: 'b' }); Web.open('kcds://resources/arena/ui/index.html');
    Controls.disable(); Controls.showCursor(); Camera.setAiming(true); Camera.setFirstPerson(true)`);
  t.equal(await parts(), [[2, 1, 2, 2, 2, 2, 1, 1, 1], 4, 22, 'Sheriff', true, 2]);
  await t.stop('arena');
  await t.advance(0.5);
  t.equal(await parts(), [[0, 0, 0, 0, 0, 0, 0, 0, 0], 0, 10, 'Ada', false, null]);
});

test("a resource doesn't hear of a choice in another's menu", async (t) => {
  const ada = await t.join('Ada');
  onServer("Events.on('menuChoice', (_, id) => console.log('heard', id)); Hud.set(null, 'menu', { menu: { items: ['Go'] } })");
  await t.advance(0.2);
  await ada.choose('menu', 0);
  t.equal((await t.log()).filter((line) => line.includes('heard')), ['[arena] heard menu']);
});

test("in edition 1, a key's handler gets arguments only if it is bound with an edge", async (t) => {
  const ada = await t.join('Ada');
  for (const key of ['y', 'z']) await ada.press(key);
  t.equal((await ada.view()).notifications, ['got ', 'got z down']);
});
