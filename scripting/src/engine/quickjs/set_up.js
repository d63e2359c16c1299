// Takes the machine's clock and the garbage collector's timing out of QuickJS's built-ins, so that
// a recording replays exactly.
(function (/** @type {{ now(): number }} */ host) {
  'use strict';
  const { construct, defineProperty, ownKeys, getOwnPropertyDescriptor } = Reflect;
  const { now } = host;
  const global = /** @type {any} */ (globalThis);

  /**
   * Replaces a built-in class by `constructor`, which keeps its prototype and its static members.
   * @param {string} name
   * @param {Function} constructor
   */
  function replace(name, constructor) {
    const original = global[name];
    for (const key of ownKeys(original)) defineProperty(constructor, key, getOwnPropertyDescriptor(original, key) ?? {});
    original.prototype.constructor = global[name] = constructor;
  }

  const { Date, WeakRef, FinalizationRegistry } = globalThis;
  const dateText = Function.prototype.call.bind(Date.prototype.toString);
  Date.now = now;
  replace('Date', function (/** @type {unknown[]} */ ...given) {
    return new.target ? construct(Date, given.length ? given : [now()], new.target) : dateText(new Date(now()));
  });

  const targets = new WeakMap();
  const keep = targets.set.bind(targets);
  replace('WeakRef', function (/** @type {object} */ target) {
    const reference = construct(WeakRef, [target], new.target);
    keep(reference, target);
    return reference;
  });
  replace('FinalizationRegistry', function (/** @type {unknown} */ cleanUp) {
    return construct(FinalizationRegistry, [typeof cleanUp === 'function' ? () => {} : cleanUp], new.target);
  });

  // The adapter's own calls are in stacks too, and must leave room for the script's.
  global.Error.stackTraceLimit = 24;
});
