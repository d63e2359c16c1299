// Completes the standard globals. This is all that runs when a resource starts: it leaves a stub
// for each name, and the stub compiles its module on first use.
(function (/** @type {Pick<typeof host, 'isHandle' | 'detach'> & { globalSource(name: string): string }} */ adapter) {
  'use strict';
  const global = /** @type {any} */ (globalThis);
  const { apply, construct, defineProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  const evaluate = global.eval;
  const natives = global.__natives;
  delete global.__natives;
  Object.assign(natives, { isHandle: adapter.isHandle, detach: adapter.detach });

  // A script may have taken these names for its own things by the time that a module is compiled.
  const kept =
    'Array,ArrayBuffer,Date,Error,Map,Number,Object,Promise,Reflect,RegExp,Set,String,Symbol,' +
    'performance,queueMicrotask,setTimeout';
  /** @type {Record<string, unknown>} */
  const builtIns = {};
  for (const name of kept.split(',')) builtIns[name] = global[name];

  const modules = Object.create(null);
  /** @param {string} file */
  function load(file) {
    if (modules[file]) return modules[file];
    const exports = {};
    const source = `'use strict'; (function (exports, require, host, {${kept}}) {${adapter.globalSource(file)}})`;
    evaluate(source)(exports, load, natives, builtIns);
    return (modules[file] = exports);
  }

  /** @type {(object: object, name: PropertyKey, value: unknown) => void} */
  const define = (object, name, value) => {
    defineProperty(object, name, { value, writable: true, configurable: true });
  };

  /**
   * Adds global classes.
   * @param {string} file
   * @param {string[]} names
   */
  function classes(file, ...names) {
    for (const name of names) {
      /** @param {unknown} value */
      const set = (value) => (define(global, name, value), value);
      defineProperty(global, name, { get: () => set(load(file)[name]), set, configurable: true });
    }
  }

  /**
   * Adds or replaces methods. For each, the module exports a function that is given the old method
   * and returns the new one.
   * @param {any} object
   * @param {string} file
   * @param {Record<string, string> | string[]} names the exports' names, if they aren't the methods'
   */
  function methods(object, file, names) {
    for (const [key, exported] of Object.entries(names)) {
      const name = Array.isArray(names) ? exported : key;
      const original = object[name];
      /** @type {Function} */
      let method;
      /** @type {Record<string, (...values: unknown[]) => unknown>} */
      const named = {
        [name](...values) {
          return apply((method ??= load(file)[exported](original)), this, values);
        },
      };
      define(object, name, named[name]);
    }
  }

  /**
   * Makes a class convert its first argument.
   * @param {string} name
   * @param {(first: unknown, count: number) => unknown} convert
   */
  function converting(name, convert) {
    const Original = global[name];
    /** @param {unknown[]} values */
    function Class(...values) {
      if (values.length > 0) values[0] = convert(values[0], values.length);
      return new.target ? construct(Original, values, new.target) : Original(...values);
    }
    for (const key of ownKeys(Original)) defineProperty(Class, key, getOwnPropertyDescriptor(Original, key) ?? {});
    define(Original.prototype, 'constructor', Class);
    define(global, name, Class);
  }

  /** @param {string} name */
  function pairList(name) {
    const { prototype } = global[name];
    converting(name, (first) => load('./pairs').pairsOf(first));
    methods(prototype, './pairs', { keys: 'iterator', values: 'iterator', entries: 'iterator' });
    methods(prototype, './pairs', { append: 'nameAndValue', set: 'nameAndValue', get: 'name' });
    methods(prototype, './pairs', { delete: 'name', has: 'name' });
  }

  define(global, 'self', global);
  classes('./abort', 'AbortController', 'AbortSignal');
  classes('./dom-exception', 'DOMException');
  classes('./events', 'CustomEvent', 'Event', 'EventTarget');
  methods(global, './base64', ['atob', 'btoa']);
  methods(global, './clone', ['structuredClone']);
  methods(global.crypto, './crypto', ['getRandomValues']);
  methods(global.TextEncoder.prototype, './encoding', ['encode', 'encodeInto']);
  methods(global.TextDecoder.prototype, './encoding', ['decode']);

  pairList('URLSearchParams');
  methods(global.URLSearchParams.prototype, './pairs', { getAll: 'name' });
  if (global.fetch) {
    pairList('Headers');
    methods(global, './fetch', ['fetch']);
  }
  for (const name of ['Headers', 'Response', 'TextDecoder', 'TextEncoder', 'URL', 'URLSearchParams']) {
    if (global[name]) define(global[name].prototype, Symbol.toStringTag, name);
  }

  methods(Date, './dates', ['parse']);
  const parseDate = Date.parse;
  converting('Date', (first, count) => (count === 1 && typeof first === 'string' ? parseDate(first) : first));

  methods(Date.prototype, './locale-dates', ['toLocaleDateString', 'toLocaleString', 'toLocaleTimeString']);
  methods(String.prototype, './locale-text', ['localeCompare', 'toLocaleLowerCase', 'toLocaleUpperCase']);
  methods(Number.prototype, './locale-numbers', { toLocaleString: 'number' });
  methods(BigInt.prototype, './locale-numbers', { toLocaleString: 'bigint' });
  methods(Array.prototype, './locale', { toLocaleString: 'list' });
  methods(getPrototypeOf(Uint8Array.prototype), './locale', { toLocaleString: 'list' });

  // QuickJS needs neither of these.
  if (!global.Error.captureStackTrace) methods(Error, './stack', ['captureStackTrace']);
  try {
    JSON.parse('"\\ud800"');
  } catch {
    methods(JSON, './json', ['parse']);
  }
});
