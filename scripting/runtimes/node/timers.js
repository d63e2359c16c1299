// A resource's own code gets the server's timers, which follow virtual time in tests. Packages keep Node's, since they time real
// connections.
'use strict';
const { promisify } = require('node:util');
const { clock } = require('./host');

/** @param {Function} called */
function isCalledByPackage(called) {
  const [{ prepareStackTrace, stackTraceLimit }, holder] = [Error, { stack: '' }];
  Object.assign(Error, { stackTraceLimit: 1, prepareStackTrace: (/** @type {Error} */ _, /** @type {NodeJS.CallSite[]} */ [site]) => site?.getFileName() ?? '' });
  Error.captureStackTrace(holder, called);
  const file = holder.stack;
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return /^node:|[\\/]node_modules[\\/]/.test(file);
}

/** @param {Record<string, Function>} host The API's global functions. */
function installTimers(host) {
  const { setTimeout, setInterval, clearTimeout, queueMicrotask } = globalThis;

  /** It has the methods of Node's own, and converts to the server's number for it. */
  class Timeout {
    /** @param {() => number} start */
    constructor(start) {
      this.start = start;
      this.id = start();
    }

    refresh() {
      this.close().id = this.start();
      return this;
    }

    close() {
      host.clearTimeout(this.id);
      return this;
    }

    ref() { return this; }
    unref() { return this; }
    hasRef() { return true; }
    [Symbol.toPrimitive]() { return this.id; }
  }

  /** @param {any} native @param {Function} ours */
  const starter = (native, ours) => Object.assign(function start(/** @type {unknown[]} */ ...values) {
    return isCalledByPackage(start) ? native(...values) : new Timeout(() => ours(...values));
  }, { [promisify.custom]: native[promisify.custom] });

  /** @param {any} timer */
  function clear(timer) {
    if (timer instanceof Timeout) timer.close();
    else if (typeof timer === 'object' || timer === undefined || isCalledByPackage(clear)) clearTimeout(timer);
    else host.clearTimeout(timer);
  }

  Object.assign(globalThis, {
    setTimeout: starter(setTimeout, host.setTimeout),
    setInterval: starter(setInterval, host.setInterval),
    clearTimeout: clear,
    clearInterval: clear,
    // The host words the error.
    queueMicrotask: (/** @type {() => void} */ job) => (typeof job === 'function' ? queueMicrotask : host.queueMicrotask)(job),
  });
}

/** Makes `Date` and `performance.now` follow the host's virtual time. */
function installVirtualClock() {
  Date.now = () => Math.floor(clock.unix);
  performance.now = () => clock.now;
  globalThis.Date = new Proxy(Date, { construct: (real, values, made) => Reflect.construct(real, values.length > 0 ? values : [Date.now()], made) });
}

module.exports = { installTimers, installVirtualClock };
