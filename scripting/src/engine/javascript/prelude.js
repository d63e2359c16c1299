// The parts of the adapter that are easier to write in JavaScript. This runs before any script, so
// it can keep the real built-ins.

/** @typedef {{ random(): number, isHandle(value: unknown): boolean, missing(path: string, name: string): void }} Services */

(function (/** @type {Services} */ host, /** @type {object} */ modules) {
  'use strict';
  const { Promise, Map, Set, WeakRef, Proxy, ArrayBuffer, Uint8Array, DataView, Date, RegExp } = globalThis;
  const then = Function.prototype.call.bind(Promise.prototype.then);
  const bind = Function.prototype.call.bind(Function.prototype.bind);
  const deref = Function.prototype.call.bind(WeakRef.prototype.deref);
  const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
  const { get, set } = Reflect;
  const resolved = Promise.resolve();

  Object.assign(globalThis, { global: globalThis });
  Math.random = host.random;

  // A namespace's prototype, which tells the host whenever a script reads a name that the
  // namespace lacks.
  /** @param {string} path */
  const fallback = (path) => new Proxy({}, {
    get(target, name) {
      if (typeof name === 'string' && !(name in target) && name !== 'then' && name !== 'toJSON') host.missing(path, name);
      return get(target, name);
    },
  });

  return {
    ...modules,
    bind,
    /** @param {Promise<unknown>} promise @param {Function} resolve @param {Function} reject */
    watch: (promise, resolve, reject) => void then(then(promise, resolve), undefined, reject),
    queue: (/** @type {Function} */ callback) => void then(resolved, () => void callback()),
    promise() {
      /** @type {Function[]} */
      let settlers = [];
      return [new Promise((...given) => (settlers = given)), settlers[0], settlers[1]];
    },
    view: (/** @type {ArrayBuffer} */ buffer) => new Uint8Array(buffer),
    /** @param {Record<string, object>} parent @param {string} name @param {string} path */
    namespace(parent, name, path) {
      if (!Object.hasOwn(parent, name)) Object.defineProperty(parent, name, { value: Object.create(fallback(path)), writable: true, enumerable: true, configurable: true });
      return parent[name];
    },
    weak: (/** @type {object} */ object) => new WeakRef(object),
    deref,
    usesThis: (/** @type {Function} */ method) => /\b(this|super)\b|\[native code\]/.test(sourceOf(method)),
    isArray: Array.isArray,
    spread: (/** @type {object} */ proxy) => ({ ...proxy }),
    /** @param {any} prototype @param {string} method */
    iterateBy(prototype, method) {
      prototype[Symbol.iterator] = function () {
        return this[method]()[Symbol.iterator]();
      };
      /** @this {Iterable<[unknown, unknown]>} @param {Function} callback @param {unknown} receiver */
      const forEach = function (callback, receiver) {
        for (const [key, value] of this) callback.call(receiver, value, key, this);
      };
      Object.defineProperty(prototype, 'forEach', { value: forEach, writable: true, configurable: true });
    },
    // An assignment that no property of the class takes goes on to the prototype's own prototype.
    /** @param {object} prototype @param {Function} check */
    checkFields(prototype, check) {
      Object.setPrototypeOf(prototype, new Proxy({}, {
        set(target, name, value, object) {
          if (typeof name === 'string' && host.isHandle(object)) bind(check, object)(name);
          return set(target, name, value, object);
        },
      }));
    },
    /** @param {object} value */
    bytes(value) {
      if (value instanceof ArrayBuffer) return value;
      if (value instanceof Uint8Array || value instanceof DataView) {
        return value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength);
      }
    },
    // Describes an object that can't be copied: its kind and, when printing, its text or its
    // contents.
    /** @param {any} value @param {boolean} printing */
    describe(value, printing) {
      if (typeof value !== 'object') return [String(value) + (typeof value === 'bigint' ? 'n' : '')];
      const kind = Object.prototype.toString.call(value).slice(8, -1);
      if (!printing) return [kind];
      if (value instanceof Date) return [Number.isNaN(value.getTime()) ? 'Invalid Date' : value.toISOString()];
      if (value instanceof RegExp) return [String(value)];
      return value instanceof Map || value instanceof Set || ArrayBuffer.isView(value) ? [kind, Array.from(/** @type {Iterable<unknown>} */ (value))] : [`[${kind}]`];
    },
  };
});
