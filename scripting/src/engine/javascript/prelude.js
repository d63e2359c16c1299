// The parts of the adapter that are easier to write in JavaScript. This runs before any script, so
// it can keep the real built-ins.
(function (host, modules) {
  'use strict';
  const { Promise, Map, Set, WeakRef, Proxy, ArrayBuffer, Uint8Array, DataView, Date, RegExp, TypeError } = globalThis;
  const then = Function.prototype.call.bind(Promise.prototype.then);
  const bind = Function.prototype.call.bind(Function.prototype.bind);
  const deref = Function.prototype.call.bind(WeakRef.prototype.deref);
  const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
  const resolved = Promise.resolve();

  globalThis.global = globalThis;
  Math.random = host.random;

  // A namespace's prototype, which tells the host whenever a script reads a name that the
  // namespace lacks.
  const fallback = (path) => new Proxy({}, {
    get(target, name) {
      if (typeof name === 'string' && !(name in target) && name !== 'then' && name !== 'toJSON') host.missing(path, name);
      return target[name];
    },
  });

  return {
    ...modules,
    bind,
    watch: (promise, resolve, reject) => void then(then(promise, resolve), undefined, reject),
    queue: (callback) => void then(resolved, () => void callback()),
    promise() {
      let settlers;
      return [new Promise((...given) => (settlers = given)), settlers[0], settlers[1]];
    },
    view: (buffer) => new Uint8Array(buffer),
    namespace(parent, name, path) {
      if (!Object.hasOwn(parent, name)) Object.defineProperty(parent, name, { value: Object.create(fallback(path)), writable: true, enumerable: true, configurable: true });
      return parent[name];
    },
    weak: (object) => new WeakRef(object),
    deref,
    usesThis: (method) => /\b(this|super)\b|\[native code\]/.test(sourceOf(method)),
    isArray: Array.isArray,
    spread: (proxy) => ({ ...proxy }),
    iterateBy(prototype, method) {
      prototype[Symbol.iterator] = function () {
        return this[method]()[Symbol.iterator]();
      };
      const forEach = function (callback, receiver) {
        for (const [key, value] of this) callback.call(receiver, value, key, this);
      };
      Object.defineProperty(prototype, 'forEach', { value: forEach, writable: true, configurable: true });
    },
    // An assignment that no property of the class takes goes on to the prototype's own prototype.
    checkFields(prototype, check) {
      const { set } = Reflect;
      Object.setPrototypeOf(prototype, new Proxy({}, {
        set(target, name, value, object) {
          if (typeof name === 'string' && host.isHandle(object)) bind(check, object)(name);
          return set(target, name, value, object);
        },
      }));
    },
    bytes(value) {
      if (value instanceof ArrayBuffer) return value;
      if (value instanceof Uint8Array || value instanceof DataView) {
        return value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength);
      }
    },
    // Describes an object that can't be copied: its kind and, when printing, its text or its
    // contents.
    describe(value, printing) {
      if (typeof value !== 'object') return [String(value) + (typeof value === 'bigint' ? 'n' : '')];
      const kind = Object.prototype.toString.call(value).slice(8, -1);
      if (!printing) return [kind];
      if (value instanceof Date) return [Number.isNaN(value.getTime()) ? 'Invalid Date' : value.toISOString()];
      if (value instanceof RegExp) return [String(value)];
      return value instanceof Map || value instanceof Set || ArrayBuffer.isView(value) ? [kind, Array.from(value)] : [`[${kind}]`];
    },
  };
});
