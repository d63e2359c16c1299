// The values that cross by reference: the host's objects here, and this script's values there.
'use strict';
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { post } = require('./channel');
const { ToHost } = require('./wire');

/**
 * @typedef {object} Held One of the host's objects or functions.
 * @property {number} id
 * @property {number} received How often the host has sent it. It is released with this count, in case it is on its way again.
 * @property {WeakRef<object>} object
 * @property {number[]} [position] A player's, which the host keeps up to date.
 * @property {unknown} [entityId]
 */

/** The slots before this one are the adapter's own. */
const FIRST_SLOT = 16;
const HELD = Symbol('held');

/** @type {Map<number, Held>} */
const held = new Map();
/** The objects of things that still exist, which keep any fields that a script has put on them. @type {Map<number, object>} */
const live = new Map();
const collected = new FinalizationRegistry((/** @type {Held} */ own) => {
  if (held.get(own.id) === own) held.delete(own.id);
  post(ToHost.release, (writer) => writer.count(own.id).count(own.received));
});

// What is held here keeps memory alive in other resources, which V8 can't see. A function may keep a lot.
const [FUNCTION_WEIGHT, MOST_WEIGHT] = [32, 8192];
/** Collections of ours take no more than this share of the processor time. */
const COLLECTING_SHARE = 0.2;
let [weight, nextCollection] = [0, 0];
/** @type {(() => void) | undefined} */
let collect;

const timeUsed = () => process.cpuUsage().user;

function collectIfDue() {
  if (weight < MOST_WEIGHT || timeUsed() < nextCollection) return;
  if (!collect) setFlagsFromString('--expose-gc');
  collect ??= /** @type {() => void} */ (runInNewContext('gc'));
  const began = timeUsed();
  collect();
  [weight, nextCollection] = [0, began + (timeUsed() - began) / COLLECTING_SHARE];
}

/** @type {(object: any) => Held | undefined} */
const heldBy = (object) => object?.[HELD];

/** Gives the same object for an id for as long as a script could tell. @param {number} id @param {boolean} isLive @param {() => object} make */
function hold(id, isLive, make) {
  const known = held.get(id);
  let object = known?.object.deref();
  if (known && object) known.received++;
  else {
    object = make();
    weight += typeof object === 'function' ? FUNCTION_WEIGHT : 1;
    const own = { id, received: 1, object: new WeakRef(object), position: undefined, entityId: undefined };
    Object.defineProperty(object, HELD, { value: own });
    held.set(id, own);
    collected.register(object, own);
  }
  if (isLive) live.set(id, object);
  return object;
}

/** Each value that the host refers to, and for a method its object. @type {Map<number, [any, unknown?]>} */
const slots = new Map();
/** @type {number[]} */
const freeSlots = [];
let nextSlot = FIRST_SLOT;

/** @param {unknown} value @param {unknown} [holder] */
function keep(value, holder) {
  const slot = freeSlots.pop() ?? nextSlot++;
  slots.set(slot, [value, holder]);
  return slot;
}

/** @param {number} slot */
function forget(slot) {
  slots.delete(slot);
  freeSlots.push(slot);
}

/** @type {WeakMap<object, number>} */
const identities = new WeakMap();
let lastIdentity = 0;

/** A number that tells an object from all others. @param {object} object */
function identityOf(object) {
  if (!identities.has(object)) identities.set(object, (lastIdentity = (lastIdentity + 1) % 2 ** 32));
  return identities.get(object) ?? 0;
}

module.exports = { FIRST_SLOT, collectIfDue, held, live, heldBy, hold, slots, keep, forget, identityOf };
