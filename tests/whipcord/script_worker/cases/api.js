const { Camera, Hud, Key } = kcds.ui;
const { LocalPlayer, Player } = kcds.players;
const { Chat, Events, Runtime } = kcds.core;
setTimeout(() => { throw new RangeError('thrown'); }, 100);
console.log(LocalPlayer.nickname, Player.all().length, Runtime.isClient);

for (const mistake of [
  () => Key.bind('spcae', () => {}),
  () => Key.bind('v', 3),
  () => Camera.setThirdPerson({ distance: NaN }),
  () => Hud.showNotification('a'.repeat(1025)),
  () => Events.toServer('big', 'a'.repeat(40_000)),
  () => Events.toServer('odd', { list: [1, () => {}] }),
  () => Chat.send('a'.repeat(2049)),
  () => (LocalPlayer.position = { x: 0, y: 0, z: 0 }),
  () => LocalPlayer.jointPosition('Haed'),
  () => new Player(2 ** 40),
  () => null.field,
  () => { const deeper = () => deeper() + 1; deeper(); },
  () => { const deeper = () => [0].map(deeper); deeper(); },
  () => { const object = { get deeper() { return `${this.deeper}`; } }; object.deeper; },
  () => require('fs'),
]) {
  try {
    console.log('gave', mistake());
  } catch (error) {
    console.log(String(error));
  }
}

const outside = 'window document navigator location indexedDB caches localStorage fetch XMLHttpRequest WebSocket importScripts postMessage WebAssembly';
const reached = outside.split(' ').filter((name) => (() => {}).constructor(`return typeof ${name}`)() !== 'undefined');
if (reached.length) throw new Error(`a script reaches ${reached}`);

const depth = (left) => (left ? 1 + depth(left - 1) : 0);
console.log(depth(300), 0.1 + 0.2, 1e21, (255).toString(2), 2n ** 70n, 'ř'.normalize('NFD').length, Math.sin(1).toFixed(12));
console.log({ list: [1, { map: new Map([[1, 2]]) }], vector: new kcds.math.Vector3(3, 4, 0) });
console.log(LocalPlayer.jointPosition('Head').z.toFixed(1));

Key.bind('V', () => {}, { label: 'camera' });
Camera.setThirdPerson({ distance: 2 });
Hud.showNotification('<b>hello');

queueMicrotask(() => console.log('microtask'));
Promise.resolve().then(() => console.log('then'));
setTimeout(() => void Promise.reject(new Error('nobody catches this')), 300);
let beats = 0;
const interval = setInterval(() => ++beats === 3 && clearInterval(interval), 100);
setTimeout(async () => {
  await new Promise((resolve) => setTimeout(resolve, 200));
  console.log(beats);
  console.log('done');
}, 800);
