// The bytes of the adapter protocol. ../README.md describes it.
'use strict';

const Tag = Object.freeze({
  undefined: 0, null: 1, false: 2, true: 3, number: 4, string: 5, bytes: 6, list: 7, object: 8, instance: 9,
  error: 10, other: 11, held: 12, ownFunction: 13, ownValue: 14, promise: 15, buffer: 16, refused: 17,
});
const FromHost = Object.freeze({ call: 0, return: 1, throw: 2, forget: 3, retire: 4, positions: 5, clock: 6 });
const ToHost = Object.freeze({ invoke: 0, callHeld: 1, result: 2, failure: 3, done: 4, settle: 5, log: 6, uncaught: 7, release: 8, missing: 9, confirm: 10 });
/** How much of a function's result the host wants. */
const Wants = Object.freeze({ nothing: 0, value: 1, verdict: 2 });
/** Why a value could not be copied. */
const Refusal = Object.freeze({ cycle: 0, depth: 1, parts: 2, bytes: 3 });

/** Short text is quicker to copy by hand than through a call into Node. */
const SHORT = 40;

class Writer {
  bytes = Buffer.allocUnsafeSlow(4096);
  length = 0;

  /** Returns where the next bytes go. @param {number} count */
  reserve(count) {
    if (this.length + count > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (this.length + count));
      this.bytes.copy(larger, 0, 0, this.length);
      this.bytes = larger;
    }
    return (this.length += count) - count;
  }

  /** @param {number} value */
  byte(value) {
    const at = this.reserve(1);
    this.bytes[at] = value;
    return this;
  }

  /** @param {number} value */
  count(value) {
    const at = this.reserve(4);
    this.bytes.writeUInt32LE(value, at);
    return this;
  }

  /** @param {number} value */
  number(value) {
    const at = this.reserve(8);
    this.bytes.writeDoubleLE(value, at);
    return this;
  }

  /** @param {Uint8Array} bytes */
  raw(bytes) {
    const at = this.reserve(bytes.length);
    this.bytes.set(bytes, at);
    return this;
  }

  /** @param {string} text */
  text(text) {
    const start = this.reserve(4 + 3 * text.length) + 4;
    let size = 0;
    while (size < text.length && text.length < SHORT && text.charCodeAt(size) < 128) this.bytes[start + size] = text.charCodeAt(size++);
    if (size < text.length) size = this.bytes.write(text, start);
    this.bytes.writeUInt32LE(size, start - 4);
    this.length = start + size;
    return this;
  }
}

class Reader {
  /** @param {Buffer} bytes @param {number} at */
  constructor(bytes, at) {
    this.bytes = bytes;
    this.at = at;
  }

  byte() {
    return this.bytes[this.at++];
  }

  count() {
    return this.bytes.readUInt32LE((this.at += 4) - 4);
  }

  number() {
    return this.bytes.readDoubleLE((this.at += 8) - 8);
  }

  raw() {
    const size = this.count();
    return new Uint8Array(this.bytes.subarray(this.at, (this.at += size)));
  }

  text() {
    const size = this.count();
    return this.bytes.toString('utf8', this.at, (this.at += size));
  }

  /** Reads a count, and then that many items. @template T @param {() => T} read */
  list(read) {
    const items = [];
    for (let left = this.count(); left > 0; left--) items.push(read());
    return items;
  }
}

module.exports = { Tag, FromHost, ToHost, Wants, Refusal, Writer, Reader };
