import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { Body, Plane, Sphere, Vec3, World } from 'cannon-es';
import dayjs from 'dayjs';
import utc from 'dayjs/plugin/utc';
import { mat4, vec3 } from 'gl-matrix';
import { produce } from 'immer';
import _, { groupBy } from 'lodash';
import { customAlphabet, nanoid } from 'nanoid';
import { v4, v5, validate, version } from 'uuid';
import YAML from 'yaml';

test('uuid makes random and named ids', (t) => {
  t.equal([validate(v4()), version(v4()), v4() === v4()], [true, 4, false]);
  // The example in RFC 9562, appendix A.4.
  t.equal(v5('www.example.com', v5.DNS), '2ed6657d-e927-568b-95e1-2665a8aea6a2');
  t.equal(version(require('uuid').v7()), 7);
});

test('nanoid makes ids from an alphabet', (t) => {
  t.ok(/^[\w-]{21}$/.test(nanoid()) && nanoid() !== nanoid());
  t.ok(/^[ab]{40}$/.test(customAlphabet('ab', 40)()));
});

test('lodash groups, fills templates and debounces', async (t) => {
  t.equal(groupBy([1, 2, 3, 4, 5], (number) => number % 2), { 0: [2, 4], 1: [1, 3, 5] });
  t.equal(_.template('<%- name %>!')({ name: 'A & B' }), 'A &amp; B!');
  const calls = [];
  const debounced = require('lodash/debounce')((value) => calls.push(value), 500);
  [1, 2, 3].forEach(debounced);
  await t.advance(1);
  t.equal(calls, [3]);
});

test('zod validates a command on the server', async (t) => {
  const ada = await t.join('Ada');
  await ada.say('/whip 9');
  await ada.say('/whip 2');
  t.equal((await ada.view()).chat, ['Server: length: too_big']);
  t.matches(ada.player.physicalProp, { length: 2 });
});

test('dayjs counts across a leap day', (t) => {
  dayjs.extend(utc);
  t.equal(dayjs.utc('2024-02-28T12:00:00Z').add(36, 'hour').format('dddd D MMMM HH:mm'), 'Friday 1 March 00:00');
});

test('cannon-es drops a ball, which comes to rest on the ground', (t) => {
  const world = new World({ gravity: new Vec3(0, 0, -10) });
  const ball = new Body({ mass: 1, shape: new Sphere(0.5), position: new Vec3(0, 0, 10), linearDamping: 0 });
  world.addBody(new Body({ type: Body.STATIC, shape: new Plane() }));
  world.addBody(ball);
  const step = (count) => _.times(count, () => world.step(1 / 60));
  step(60);
  t.ok(Math.abs(ball.velocity.z + 10) < 1e-6);
  step(240);
  t.ok(Math.abs(ball.position.z - 0.5) < 0.01);
});

test('immer changes a copy, and shares the rest', (t) => {
  const before = { bag: ['rope'], stats: { health: 3 } };
  const after = produce(before, (draft) => void draft.bag.push('whip'));
  t.equal([before.bag, after.bag, after.stats === before.stats], [['rope'], ['rope', 'whip'], true]);
});

test('gl-matrix turns a point', (t) => {
  const turned = vec3.transformMat4([], [1, 0, 0], mat4.fromZRotation([], Math.PI / 2));
  t.ok(vec3.distance(turned, [0, 1, 0]) < 1e-6);
});

test('yaml reads anchors and writes lists', (t) => {
  t.equal(YAML.parse('a: &x [1, two]\nb: *x'), { a: [1, 'two'], b: [1, 'two'] });
  t.equal(require('yaml').stringify({ items: ['rope'] }), 'items:\n  - rope\n');
});

test('@noble/hashes gives the digest of FIPS 180', (t) => {
  t.equal(bytesToHex(sha256(utf8ToBytes('abc'))), 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
});

test('a client is sent the packages that it loads', async (t) => {
  const ada = await t.join('Ada');
  await ada.press('v');
  t.equal((await ada.view()).notifications, ['7 9']);
});
