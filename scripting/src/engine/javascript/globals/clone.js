// `structuredClone`, from the HTML standard.

/** @type {Record<string, ErrorConstructor>} */
const ERRORS = Object.setPrototypeOf({ EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError }, null);
const BOXES = [Boolean, Number, String, BigInt];
const NOT_DATA = [Promise, Symbol, WeakMap, WeakRef, WeakSet];
const viewKind = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag)?.get;

/** @param {string} problem */
function refusal(problem) {
  const { DOMException } = require('./dom-exception');
  return new DOMException(`structuredClone: ${problem}`, 'DataCloneError');
}

/** @param {Error} error */
function emptyError(error) {
  if (Object.prototype.toString.call(error) === '[object DOMException]') {
    const { DOMException } = require('./dom-exception');
    return new DOMException(error.message, error.name);
  }
  return new (ERRORS[error.name] ?? Error)(error.message || undefined);
}

/**
 * Copies an object that holds no other values, or gives undefined.
 * @param {any} value
 * @param {(value: unknown) => any} clone
 */
function copyLeaf(value, clone) {
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof ArrayBuffer) {
    if (value.detached) throw refusal('the value holds a buffer that has been transferred');
    const copy = new ArrayBuffer(value.byteLength, value.resizable ? { maxByteLength: value.maxByteLength } : {});
    new Uint8Array(copy).set(new Uint8Array(value));
    return copy;
  }
  if (value instanceof DataView) return new DataView(clone(value.buffer), value.byteOffset, value.byteLength);
  const kind = viewKind?.call(value);
  if (kind) return new (Reflect.get(globalThis, kind))(clone(value.buffer), value.byteOffset, value.length);
  if (BOXES.some((box) => value instanceof box)) return Object(value.valueOf());
}

/**
 * Fills in copies from a queue and not by recursion, so that a long chain can't overflow the stack.
 * @param {unknown} root
 */
function deepCopy(root) {
  /** @type {Map<any, any>} */
  const copies = new Map();
  /** @type {any[]} */
  const unfilled = [];

  /** @type {(value: any) => any} */
  function clone(value) {
    const isObject = typeof value === 'object' && value !== null;
    if (!isObject && typeof value !== 'function' && typeof value !== 'symbol') return value;
    let copy = copies.get(value);
    if (copy) return copy;
    if (Array.isArray(value)) copy = new Array(value.length);
    else if (isObject && Object.getPrototypeOf(value) === Object.prototype) copy = {};
    else if (!isObject || host.isHandle(value) || NOT_DATA.some((kind) => value instanceof kind)) {
      throw refusal('the value holds something that is not data');
    } else if ((copy = copyLeaf(value, clone))) return (copies.set(value, copy), copy);
    else if (value instanceof Error) copy = emptyError(value);
    else copy = value instanceof Map ? new Map() : value instanceof Set ? new Set() : {};
    copies.set(value, copy);
    unfilled.push(value);
    return copy;
  }

  /** @type {(copy: object, name: string, value: unknown, enumerable: boolean) => void} */
  const define = (copy, name, value, enumerable) => {
    Object.defineProperty(copy, name, { value: clone(value), writable: true, enumerable, configurable: true });
  };

  const result = clone(root);
  for (const value of unfilled) {
    const copy = copies.get(value);
    if (copy instanceof Map) for (const [key, item] of value) copy.set(clone(key), clone(item));
    else if (copy instanceof Set) for (const item of value) copy.add(clone(item));
    else if (copy instanceof Error) {
      for (const name of ['stack', 'cause']) if (name in value) define(copy, name, value[name], false);
    } else for (const name of Object.keys(value)) define(copy, name, value[name], true);
  }
  return result;
}

exports.structuredClone = () => (/** @type {any[]} */ ...values) => {
  if (values.length === 0) throw new TypeError('structuredClone: the value is required');
  const moved = [...(values[1]?.transfer ?? [])];
  if (new Set(moved).size < moved.length || !moved.every((item) => item instanceof ArrayBuffer && !item.detached)) {
    throw refusal('transfer must list ArrayBuffers that are in use, each once');
  }
  const copy = deepCopy(values[0]);
  moved.forEach(host.detach ?? ((buffer) => buffer.transfer(0)));
  return copy;
};
