// Copies a script's values for the host. It checks only that the copy ends; the host checks all else.
'use strict';
const { types } = require('node:util');
const { describeError } = require('./errors');
const { heldBy, identityOf, keep } = require('./references');
const { Refusal, Tag, Wants } = require('./wire');

/** @typedef {import('./wire').Writer} Writer */

/** The prototype of a class whose instances are plain numbers has its name and its fields under this key. */
const RECORD = Symbol('record');
const limits = { depth: 0, parts: 0, bytes: 0 };
const hooks = {
  /** Tells the host how a promise ends. @type {(id: number, promise: Promise<unknown>, wants: number) => void} */
  watch: () => {},
};
let lastPromise = 0;

class Refused {
  /** @param {number} why */
  constructor(why) {
    this.why = why;
  }
}

/** @param {Writer} writer @param {unknown} thrown */
function writeError(writer, thrown) {
  const { name, message, trace } = describeError(thrown);
  writer.text(name).text(message).count(trace.length);
  for (const place of trace) writer.text(place);
}

/** @param {Writer} writer @param {Function} own @param {object} [holder] */
function writeFunction(writer, own, holder) {
  const self = holder && /\b(this|super)\b|\[native code\]/.test(Function.prototype.toString.call(own)) ? holder : undefined;
  writer.byte(Tag.ownFunction).count(keep(own, self)).count(identityOf(own)).count(self ? identityOf(self) : 0);
}

/** @param {Writer} writer @param {Promise<unknown>} promise @param {number} wants */
function writePromise(writer, promise, wants) {
  lastPromise = (lastPromise + 1) % 2 ** 32;
  writer.byte(Tag.promise).count(lastPromise);
  hooks.watch(lastPromise, promise, wants);
}

class Copier {
  parts = 0;
  bytes = 0;
  /** @type {object[]} */
  open = [];

  /** @param {Writer} writer */
  constructor(writer) {
    this.writer = writer;
  }

  /** @param {number} parts @param {number} bytes */
  spend(parts, bytes) {
    if ((this.parts += parts) > limits.parts) throw new Refused(Refusal.parts);
    if ((this.bytes += bytes) > limits.bytes) throw new Refused(Refusal.bytes);
  }

  /** @param {any} value @param {object} [holder] @returns {unknown} */
  value(value, holder) {
    const { writer } = this;
    if (typeof value === 'number') return writer.byte(Tag.number).number(value);
    if (value === undefined || value === null) return writer.byte(value === null ? Tag.null : Tag.undefined);
    if (typeof value === 'boolean') return writer.byte(value ? Tag.true : Tag.false);
    if (typeof value === 'string') {
      this.spend(0, value.length);
      return writer.byte(Tag.string).text(value);
    }
    const held = heldBy(value);
    if (held) return writer.byte(Tag.held).count(held.id);
    if (typeof value === 'function') return writeFunction(writer, value, holder);
    if (typeof value !== 'object') return writer.byte(Tag.other).text(`a ${typeof value}`);
    const isPlain = Array.isArray(value) || value[RECORD] || Object.getPrototypeOf(value) === Object.prototype;
    return isPlain ? this.container(value) : this.builtIn(value);
  }

  /** @param {any} value */
  builtIn(value) {
    const { writer } = this;
    if (types.isNativeError(value) || value instanceof Error) return writeError(writer.byte(Tag.error), value);
    if (types.isPromise(value)) return writePromise(writer, value, Wants.value);
    if (value instanceof ArrayBuffer || value instanceof Uint8Array || value instanceof DataView) {
      this.spend(0, value.byteLength);
      const bytes = value instanceof ArrayBuffer ? new Uint8Array(value) : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      return writer.byte(Tag.bytes).count(bytes.length).raw(bytes);
    }
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    return kind === 'Object' || kind === 'Module' ? this.container(value) : writer.byte(Tag.other).text(`a ${kind}`);
  }

  /** @param {any} object */
  container(object) {
    const { writer, open } = this;
    if (open.includes(object)) throw new Refused(Refusal.cycle);
    if (open.push(object) > limits.depth) throw new Refused(Refusal.depth);
    if (Array.isArray(object)) {
      const { length } = object;
      this.spend(length, 0);
      writer.byte(Tag.list).count(length);
      for (let index = 0; index < length; index++) this.value(object[index]);
    } else {
      /** @type {{ name: string, fields: string[] } | undefined} */
      const record = object[RECORD];
      const names = record?.fields ?? Object.keys(object);
      if (record) writer.byte(Tag.instance).text(record.name);
      else writer.byte(Tag.object).count(names.length);
      for (const name of names) {
        this.spend(1, name.length);
        if (!record) writer.text(name);
        this.value(object[name], object);
      }
    }
    open.pop();
  }
}

/**
 * Writes a count and the values. If one can't be copied, it writes only the reason.
 * @param {Writer} writer
 * @param {unknown[]} values
 * @param {string} [ways] A letter for each value: `c` copies it, `h` is for a handler, and `k` keeps it here. The last stands for the rest.
 */
function writeValues(writer, values, ways = 'c') {
  const [start, copier] = [writer.length, new Copier(writer)];
  writer.count(values.length);
  try {
    for (let index = 0; index < values.length; index++) {
      const [value, way] = [values[index], ways[Math.min(index, ways.length - 1)]];
      if (way === 'k') writer.byte(Tag.ownValue).count(keep(value));
      else if (way === 'h' && typeof value === 'function') writeFunction(writer, value);
      else copier.value(value);
    }
  } catch (thrown) {
    if (!(thrown instanceof Refused)) throw thrown;
    writer.length = start;
    writer.count(1).byte(Tag.refused).byte(thrown.why);
  }
}

/** @param {Writer} writer @param {unknown} result @param {number} wants */
function writeResult(writer, result, wants) {
  if (result instanceof Promise) writePromise(writer.count(1), result, wants);
  else writeValues(writer, wants === Wants.value || (wants === Wants.verdict && result === false) ? [result] : []);
}

module.exports = { RECORD, limits, hooks, writeError, writeValues, writeResult };
