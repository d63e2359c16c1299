const { Npc } = kcds.characters;
const { Vector3 } = kcds.math;

const GATE = new Vector3(0, 12, 0);
const isLoose = (npc: Whipcord.Npc): boolean => npc.position.y < GATE.y + 0.4;
const phase = (): string => kcds.world.World.state.get('phase');

async function startRound(t: Whipcord.TestContext, starter: Whipcord.TestClient, herd = 0): Promise<void> {
  await starter.choose('menu', herd);
  await t.advance(3.1);
}

/** Stands behind a beast, and faces it and the gate. */
async function getBehind(t: Whipcord.TestContext, herder: Whipcord.TestClient, npc: Whipcord.Npc): Promise<void> {
  const toGate = GATE.clone().sub(npc.position).normalize();
  herder.player.spawn(npc.position.sub(toGate.clone().mul(2)), { z: (Math.atan2(-toGate.x, toGate.y) * 180) / Math.PI });
  await t.advance(0.1);
}

async function walkTo(t: Whipcord.TestContext, herder: Whipcord.TestClient, goal: Whipcord.Vector3): Promise<void> {
  const way = goal.clone().sub(herder.player.position);
  const seconds = way.length / 3;
  await herder.walk(way.x / seconds, way.y / seconds);
  await t.advance(seconds);
  await herder.walk(0, 0);
}

/** Whips the cows in, and leads the bulls. */
async function penAll(t: Whipcord.TestContext, herder: Whipcord.TestClient): Promise<void> {
  while (phase() === 'herding') {
    const next = Npc.all().find(isLoose);
    if (next) await getBehind(t, herder, next);
    await herder.press(next?.model === 'bull' ? 'f' : 'mouse1');
    if (next?.model === 'bull') for (const y of [-2, 4]) await walkTo(t, herder, GATE.clone().add({ x: 0, y, z: 0 }));
    await t.advance(2);
  }
}

test('one herder plays a whole round, and the time is kept after a restart', async (t) => {
  const ada = await t.join('Ada');
  await startRound(t, ada);
  t.matches((await ada.view()).hud.penned.bar, { value: 0, max: 6 });
  await penAll(t, ada);

  const { hud, banners, sounds } = await ada.view();
  t.equal(hud.scores.table.rows, [['Ada', 6]]);
  t.equal(hud.advice.text, 'That is a new best time!');
  t.equal(['crack', 'moo', 'chime'].filter((name) => !sounds.some((sound) => sound.name === name)), []);
  const time = /^All penned in (\d:\d\d)!$/.exec(banners.at(-1) ?? '')?.[1];
  await t.restart();
  await t.advance(1);
  t.equal((await ada.view()).hud.menu.menu.items[0], `Play: small herd (best ${time})`);
  await ada.say('/best');
  t.equal((await ada.view()).chat, [`Server: Small herd: ${time} for 6 cattle, by Ada`]);

  await t.console('clearbest');
  await ada.say('/best');
  t.equal((await ada.view()).chat.at(-1), 'Server: Nobody has set a time yet.');
});

test('a crack drives a cow away, and a bull stays', async (t) => {
  const ada = await t.join('Ada');
  await startRound(t, ada);
  for (const [model, least, most] of [['bull', 0, 2], ['brown', 4, 9]] as const) {
    const beast = Npc.all().find((npc) => npc.model === model)!;
    await getBehind(t, ada, beast);
    const before = beast.position;
    await ada.press('mouse1');
    await t.advance(2.5);
    const metres = beast.position.distance(before);
    t.ok(metres >= least && metres < most, `the ${model} moved ${metres} m`);
  }
});

test('a herder who leaves lets go of the rope', async (t) => {
  const [ada, bo] = [await t.join('Ada'), await t.join('Bo')];
  await startRound(t, ada);
  const bull = Npc.all().find(({ model }) => model === 'bull')!;
  await getBehind(t, bo, bull);
  await bo.press('f');
  t.equal([bull.intent, (await ada.view()).ropes.length], ['follow', 1]);
  await bo.leave();
  const { ropes, hud } = await ada.view();
  t.equal([bull.intent, ropes.length, hud.scores.table.rows], ['wander', 0, [['Ada', 0]]]);
});

test('eight herders get sixty cattle, and a latecomer joins the round', async (t) => {
  const herders: Whipcord.TestClient[] = [];
  for (let count = 1; count <= 8; count++) herders.push(await t.join(`Herder ${count}`));
  await startRound(t, herders[3], 1);
  await herders[0].leave();
  const { hud, npcs, controls } = await (await t.join('Late')).view();
  t.equal([npcs.length, hud.scores.table.rows.length, hud.menu, controls.aiming], [60, 8, undefined, true]);
});

test('when the time is up, the lobby opens again', async (t) => {
  const ada = await t.join('Ada');
  await startRound(t, ada);
  await t.advance(kcds.core.Config.get('roundSeconds') + 1);
  t.equal((await ada.view()).banners.at(-1), 'Time is up, with 6 still out');
  await t.advance(6);
  t.equal(Object.keys((await ada.view()).hud), ['menu']);
});

test('only the owner can end a round', async (t) => {
  const ada = await t.join('Ada');
  await startRound(t, ada);
  await ada.say('/endround');
  t.equal(phase(), 'herding');
  t.grant(ada, 'ranch.manage');
  await ada.say('/endround');
  t.equal(phase(), 'over');
});
