// Makes as many kinds of change as a script can. ../../../lua has the same resource in Lua.
const { Chat, Events, Exports, Storage } = kcds.core;
const { Animations } = kcds.characters;
const { Prop } = kcds.world;
const at = (x, y, z) => ({ x, y, z });

for (const [name, animation] of Object.entries(require('./animations'))) Animations.define(name, animation);
Animations.defineBlend('mix', [{ animation: 'nod', at: [0] }, { animation: 'wave', at: [1] }]);
Exports.register('roll', () => Math.random());
try {
  require('./missing');
} catch {
  console.warn('no such module');
}

const box = Prop.spawn('box', at(1, 2, 3), { z: 180 }, 2);
const barrel = Prop.spawn('barrel', at(0, 0, 0), null, null, 'rigid');
const ghost = Prop.spawn('ghost', at(0, 0, 0), null, null, 'none');
ghost.visible = false;
Prop.spawn('elsewhere', at(0, 0, 0), null, null, null, 7);

function welcomeAda(ada) {
  ada.spawn(at(0, 0, 0));
  ada.setPhysicalProp({ kind: 'whip', segments: 4 });
  ada.playAnimation('wave', { fade: 0, lockMovement: true, lockRotation: { yaw: 45, up: 10, down: 20 } });
  ada.attachProp({ model: 'cup', joint: 'RightHand' });
  ada.state.set('team', { name: 'red' });
  ada.state.set('purse', 5, { scope: 'owner' });
  ada.state.set('notes', 'secret', { scope: 'server' });
  Prop.spawn('gift', at(4, 0, 0)).showOnlyTo([ada]);
  Prop.spawn('surprise', at(5, 0, 0)).hideFrom([ada]);
  ada.emit('hello', { n: 1 });
}

function welcomeBo(bo) {
  bo.teleport(at(0, 10, 0));
  bo.setPhysicalProp({ kind: 'rope', segments: 3, hand: 'LeftHand', physics: { collide: 2 } });
  bo.setPoseAnimation(require('./animations').nod);
  bo.playLayer('nod', { mode: 'additive', joints: ['Neck'], priority: 2, weight: 50, fade: 0 });
  bo.lookAt(kcds.players.Player.find('Ada')[0]);
  bo.aimAt(at(9, 9, 1));
  bo.reach('right', box);
  barrel.glideTo(at(6, 0, 0), { z: 90 }, { ms: 200, arc: 1 });
  Chat.sendToAll('Bo is here', { author: 'yard', color: '#8b5a2b' });
  Events.broadcast('arrival', ['Bo', null, 1.5]);
}

function rearrange(player) {
  player.setPhysicalProp({ kind: 'chain', physics: { collide: 0 } });
  player.playAnimation('', { clip: 'sit', tags: 'bench', gravity: false });
  player.playAnimation('crack', { upperBody: true, props: [{ model: 'hat' }] });
  const layer = player.playLayer('mix');
  layer.setBlend(0.5);
  layer.fadeTo(20, 100, 'easeInOut');
  layer.stop(0.1);
  player.setPoseAnimation(null);
  player.state.remove('team');
  player.setDimension(7);
  ghost.followPath([{ ms: 100, position: at(1, 0, 0) }, { ms: 100, position: at(1, 1, 0), arc: 2 }], { ease: 'linear' });
  box.destroy();
  console.debug('rearranged', Exports.get('yard', 'roll')(), Date.now());
}

async function store() {
  await Storage.set('best', { name: 'Ada' });
  await Storage.update('visits', (visits) => (visits ?? 0) + 1);
  console.log('stored', (await Storage.get('best')).name, (await Storage.keys('')).length, await Storage.remove('best'));
}

async function post(url) {
  const response = await fetch(url, { method: 'POST', headers: { 'x-key': 'k' }, body: 'ping' });
  console.log('fetched', await response.text());
  await fetch(url).catch(() => console.error('no answer'));
}

Events.on('playerConnecting', (request) => request.joinToken === 'forged' && request.reject('not you'));
Events.on('playerReady', (player, arrival) => {
  if (!arrival?.replayed) (player.nickname === 'Ada' ? welcomeAda : welcomeBo)(player);
});
Events.on('playerChat', (player) => Chat.sendToPlayer(player, 'heard you'));
Events.on('playerSpeeding', (player) => console.log(player.nickname, 'is speeding'));
Events.on('playerDisconnect', (player) => console.log(player.nickname, 'left'));
Events.fromClient('answer', (player, { n }) => console.log(player.nickname, 'answers', n));
Events.on('consoleCommand', (command, [argument]) => {
  const [player] = kcds.players.Player.find(argument ?? 'Ada');
  if (command === 'rearrange') rearrange(player);
  if (command === 'expel') player.kick('begone, Bo');
  if (command === 'store') store();
  if (command === 'post') post(argument);
});
Events.on('resourceStop', () => console.log('stopping'));
setTimeout(() => console.log('open'), 1);
