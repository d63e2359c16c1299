// Makes the script's values from the host's.
'use strict';
const { makeError } = require('./errors');
const { heldBy, hold, slots } = require('./references');
const { Tag } = require('./wire');
const { RECORD } = require('./write-values');

/** @typedef {import('./wire').Reader} Reader */

/** The prototype of each of the API's classes. @type {Map<string, any>} */
const prototypes = new Map();
/** The host's promises that have not settled. @type {Map<number, { resolve: Function, reject: Function, asked: Error }>} */
const promises = new Map();
const hooks = {
  /** Calls one of the host's functions. @type {(id: number, values: unknown[]) => unknown} */
  callHeld: () => undefined,
};

/** @param {Reader} reader */
const readError = (reader) => makeError({ name: reader.text(), message: reader.text(), trace: reader.list(() => reader.text()) });

/** @param {Reader} reader */
const readPosition = (reader) => [reader.number(), reader.number(), reader.number()];

/** @param {Reader} reader */
function readHeld(reader) {
  const [id, kind, isLive] = [reader.count(), reader.text(), reader.byte() === 1];
  const object = hold(id, isLive, () => (kind ? Object.create(prototypes.get(kind)) : (/** @type {unknown[]} */ ...values) => hooks.callHeld(id, values)));
  const held = heldBy(object);
  if (reader.byte() === 1 && held) held.position = readPosition(reader);
  return object;
}

/** @param {Reader} reader @returns {any} */
function readValue(reader) {
  const tag = reader.byte();
  switch (tag) {
    case Tag.undefined: return undefined;
    case Tag.null: return null;
    case Tag.false: return false;
    case Tag.true: return true;
    case Tag.number: return reader.number();
    case Tag.string: return reader.text();
    case Tag.bytes: return reader.raw();
    case Tag.buffer: return reader.raw().buffer;
    case Tag.list: return readValues(reader);
    // This defines each field, so one named `__proto__` stays a field.
    case Tag.object: return Object.fromEntries(reader.list(() => [reader.text(), readValue(reader)]));
    case Tag.instance: {
      const made = Object.create(prototypes.get(reader.text()));
      for (const name of made[RECORD].fields) made[name] = readValue(reader);
      return made;
    }
    case Tag.error: return readError(reader);
    case Tag.held: return readHeld(reader);
    case Tag.ownValue: return slots.get(reader.count())?.[0];
    case Tag.promise: return new Promise((resolve, reject) => promises.set(reader.count(), { resolve, reject, asked: new Error() }));
    default: throw new Error(`the host sent the unknown tag ${tag}`);
  }
}

/** @param {Reader} reader */
const readValues = (reader) => reader.list(() => readValue(reader));

/** A rejection's stack is that of the line which got the promise. @param {number} id @param {boolean} isFulfilled @param {any} value */
function settle(id, isFulfilled, value) {
  const promise = promises.get(id);
  promises.delete(id);
  if (isFulfilled) return promise?.resolve(value);
  value.stack = `${value}${promise?.asked.stack?.replace(/.*/, '')}`;
  return promise?.reject(value);
}

module.exports = { prototypes, hooks, readError, readPosition, readValue, readValues, settle };
