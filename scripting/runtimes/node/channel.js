// Sends and receives messages. Reading blocks the thread, which is what makes the API's calls synchronous.
'use strict';
const { openSync, readSync, writeSync } = require('node:fs');
const { Socket, connect } = require('node:net');
const { Reader, Writer } = require('./wire');

const PIPE = process.platform === 'win32' ? process.env.WHIPCORD_PIPE : undefined;
const [INPUT, OUTPUT] = PIPE ? [openSync(`${PIPE}-in`, 'r+'), openSync(`${PIPE}-out`, 'r+')] : [3, 3];
const DOORBELL = 4;
const STANDARD_ERROR = 2;
const [outbox, inbox] = [new Writer(), new Writer()];
let unread = 0;
/** @type {Writer[]} */
const spare = [];

/**
 * Queues a message. It has a writer of its own, because a script's getter may send another while this one is written.
 * @param {number} kind
 * @param {(writer: Writer) => unknown} [write]
 */
function post(kind, write) {
  const writer = spare.pop() ?? new Writer();
  writer.length = 0;
  write?.(writer);
  const at = outbox.count(1 + writer.length).byte(kind).reserve(writer.length);
  writer.bytes.copy(outbox.bytes, at, 0, writer.length);
  spare.push(writer);
}

function flush() {
  for (let sent = 0; sent < outbox.length; ) sent += writeSync(OUTPUT, outbox.bytes, sent, outbox.length - sent);
  outbox.length = 0;
}

/** Waits for the next message. Read all of it before asking for another. */
function receive() {
  for (;;) {
    const size = inbox.length - unread >= 4 ? 4 + inbox.bytes.readUInt32LE(unread) : 4;
    if (inbox.length - unread >= size) return new Reader(inbox.bytes, (unread += size) - size + 4);
    if (unread < inbox.length) inbox.bytes.copyWithin(0, unread, inbox.length);
    [inbox.length, unread] = [inbox.length - unread, 0];
    const at = inbox.reserve(size - inbox.length);
    inbox.length = at + readSync(INPUT, inbox.bytes, at, inbox.bytes.length - at, null);
    if (inbox.length === at) process.exit();
  }
}

function askForTurn() {
  try {
    writeSync(STANDARD_ERROR, '\0');
  } catch {
    // The pipe is full of other output, which wakes the host just as well.
  }
}

/** The host writes one byte to this for each turn that it starts. */
function openDoorbell() {
  return PIPE ? connect(`${PIPE}-doorbell`) : new Socket({ fd: DOORBELL, readable: true, writable: false });
}

module.exports = { openDoorbell, post, flush, receive, askForTurn };
