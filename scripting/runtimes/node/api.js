// Builds `kcds` from the host's description of its API.
'use strict';
const { inspect } = require('node:util');
const { ask, invoke } = require('./host');
const { prototypes } = require('./read-values');
const { heldBy } = require('./references');
const { shortcutFor } = require('./shortcuts');
const { ToHost } = require('./wire');
const { RECORD } = require('./write-values');

/**
 * @typedef {{ kind: string, name: string, key: string, ways: string, hasRest: boolean }} Entry
 * @typedef {{ path: string, name: string, fields: string[], isObject: boolean, fieldCheck: Entry | null, entries: Entry[] }} Group
 */

/** @param {object} object @param {PropertyKey} name @param {unknown} value */
const define = (object, name, value) => Object.defineProperty(object, name, { value, writable: true, configurable: true });

/** @param {Entry} entry @returns {(this: any, ...values: any[]) => any} */
function functionOf({ kind, key, ways, hasRest }) {
  const hasReceiver = kind !== 'Function' && kind !== 'Constructor';
  return function (...values) {
    if (hasReceiver) values.unshift(this);
    if (!hasRest && values.length > ways.length) values.length = ways.length;
    const result = invoke(key, values, ways);
    return kind === 'Mutator' ? Object.assign(this, result) : result;
  };
}

/** @param {Entry} entry @param {Function} make @param {object} prototype */
function classOf({ name }, make, prototype) {
  const made = function (/** @type {unknown[]} */ ...values) {
    if (!new.target) throw new TypeError(`${name} must be called with new`);
    return new.target === made ? make(...values) : Object.setPrototypeOf(make(...values), new.target.prototype);
  };
  define(prototype, 'constructor', made);
  return Object.defineProperties(made, { name: { value: name }, prototype: { value: prototype } });
}

/** A namespace tells the host when a script reads a name that it lacks. @param {string} path */
const namespace = (path) => Object.create(new Proxy({}, {
  get(target, name) {
    if (typeof name === 'string' && !(name in target) && !['then', 'toJSON', 'href'].includes(name)) ask(ToHost.missing, (writer) => writer.text(path).text(name));
    return Reflect.get(target, name);
  },
}));

/** @this {{ id?: unknown }} */
function printed() {
  return `[${this.constructor.name} ${this.id ?? 'object'}]`;
}

/** Returns the group's class, or the object that has its functions. @param {Group} group */
function build(group) {
  const prototype = {};
  if (group.fields.length > 0) define(prototype, RECORD, group);
  else define(prototype, inspect.custom, printed);
  /** @type {object} */
  let object = {};
  for (const entry of group.entries) {
    const call = shortcutFor(group, entry, functionOf(entry), prototype);
    if (entry.kind === 'Constructor') {
      object = classOf(entry, call, prototype);
      prototypes.set(group.name, prototype);
    } else if (entry.kind === 'Getter' || entry.kind === 'Setter') {
      Object.defineProperty(prototype, entry.name, { [entry.kind === 'Getter' ? 'get' : 'set']: call, configurable: true });
    } else define(entry.kind === 'Function' ? object : prototype, entry.name, call);
  }
  const check = group.fieldCheck && functionOf(group.fieldCheck);
  // An assignment that no property of the class takes goes on to the prototype's own prototype.
  if (check) {
    Object.setPrototypeOf(prototype, new Proxy({}, {
      set(target, name, value, receiver) {
        if (typeof name === 'string' && heldBy(receiver)) check.call(receiver, name);
        return Reflect.set(target, name, value, receiver);
      },
    }));
  }
  return object;
}

/** Sets the global `kcds`, and returns the API's global functions. @param {Group[]} groups */
function installApi(groups) {
  /** @type {Record<string, Function>} */
  const functions = {};
  for (const [group, object] of groups.map((group) => /** @type {const} */ ([group, build(group)]))) {
    if (!group.name) Object.defineProperties(functions, Object.getOwnPropertyDescriptors(object));
    if (!group.path.startsWith('kcds.')) continue;
    const names = group.path.split('.');
    /** @type {any} */
    let parent = globalThis;
    for (const [index, name] of names.slice(0, -1).entries()) {
      if (!Object.hasOwn(parent, name)) Object.defineProperty(parent, name, { value: namespace(names.slice(0, index + 1).join('.')), enumerable: true });
      parent = parent[name];
    }
    Object.defineProperty(parent, group.name, { value: group.isObject ? invoke(group.path, []) : object, enumerable: true, writable: true });
  }
  return functions;
}

module.exports = { installApi };
