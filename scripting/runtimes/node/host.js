// Takes turns with the host. A turn starts with one of its calls, and lasts until the promise jobs after that have run.
'use strict';
const { setImmediate } = require('node:timers');
const { askForTurn, flush, post, receive } = require('./channel');
const reading = require('./read-values');
const { FIRST_SLOT, collectIfDue, forget, held, live, slots } = require('./references');
const { FromHost, ToHost } = require('./wire');
const writing = require('./write-values');

/** @typedef {import('./wire').Writer} Writer */
/** @typedef {{ slot: number, target: [Function, unknown?] | undefined, wants: number, values: unknown[] }} Call */

/** The server's time and the Unix time, in milliseconds. The host sends them only when its time is virtual. */
const clock = { now: 0, unix: 0 };
let hasTurn = false;
let hasAsked = false;
/** The call that has started this turn, if one of Node's own callbacks is using the turn first. @type {Call | undefined} */
let waiting;

/** Handles the host's notices, and returns its next other message. */
function next() {
  for (;;) {
    const reader = receive();
    const kind = reader.byte();
    if (kind === FromHost.forget) reader.list(() => forget(reader.count()));
    else if (kind === FromHost.retire) reader.list(() => live.delete(reader.count()));
    else if (kind === FromHost.positions) reader.list(() => Object.assign(held.get(reader.count()) ?? {}, { position: reading.readPosition(reader) }));
    else if (kind === FromHost.clock) [clock.now, clock.unix] = [reader.number(), reader.number()];
    else return { kind, reader };
  }
}

/** @param {import('./wire').Reader} reader @returns {Call} */
function readCall(reader) {
  const slot = reader.count();
  return { slot, target: slots.get(slot), wants: reader.byte(), values: reading.readValues(reader) };
}

/** @param {Call} call */
function run({ target, wants, values }) {
  try {
    const result = Reflect.apply(/** @type {Function} */ (target?.[0]), target?.[1], values);
    post(ToHost.result, (writer) => writing.writeResult(writer, result, wants));
  } catch (error) {
    post(ToHost.failure, (writer) => writing.writeError(writer, error));
  }
}

function finish() {
  post(ToHost.done);
  flush();
}

function wantTurn() {
  if (!hasTurn && !hasAsked) askForTurn();
  hasAsked = !hasTurn;
}

function beginTurn() {
  const call = readCall(next().reader);
  [hasTurn, hasAsked] = [true, false];
  return call;
}

/** Runs the call for which the host has rung. */
function answer() {
  const call = waiting ?? beginTurn();
  // The callback that has used the turn may have removed the listener that this call is for.
  if (waiting && call.slot >= FIRST_SLOT && !ask(ToHost.confirm, (writer) => writer.count(call.slot))) call.target = [() => {}];
  waiting = undefined;
  run(call);
  setImmediate(() => {
    collectIfDue();
    hasTurn = false;
    finish();
  });
}

/** Sends a message that has no answer. @param {number} kind @param {(writer: Writer) => unknown} write */
function tell(kind, write) {
  post(kind, write);
  wantTurn();
  // A line that has been logged must outlast a hang or a crash.
  if (kind === ToHost.log) flush();
}

/** Sends a message, and waits for its answer. @param {number} kind @param {(writer: Writer) => unknown} write @returns {any} */
function ask(kind, write) {
  if (!hasTurn) {
    wantTurn();
    waiting = beginTurn();
  }
  post(kind, write);
  flush();
  for (;;) {
    const { kind, reader } = next();
    if (kind === FromHost.return) return reading.readValue(reader);
    if (kind === FromHost.throw) throw reading.readError(reader);
    run(readCall(reader));
    finish();
  }
}

/** Calls an entry of the API. If it has a receiver, that is the first value. @param {string} name @param {unknown[]} values @param {string} [ways] */
const invoke = (name, values, ways) => ask(ToHost.invoke, (writer) => writing.writeValues(writer.text(name), values, ways));

reading.hooks.callHeld = (id, values) => ask(ToHost.callHeld, (writer) => writing.writeValues(writer.count(id), values));
writing.hooks.watch = (id, promise, wants) => {
  promise
    .then((value) => tell(ToHost.settle, (writer) => writing.writeResult(writer.count(id).byte(1), value, wants)))
    .catch((error) => tell(ToHost.settle, (writer) => writing.writeError(writer.count(id).byte(0), error)));
};

module.exports = { clock, answer, tell, ask, invoke };
