// A resource's own code gets the server's timers, which follow virtual time in tests. Packages keep Node's, since they time real
// connections.
'use strict';
const { AsyncResource } = require('node:async_hooks');
const timers = require('node:timers');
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
    isClosed = false;

    /** @param {Function} start @param {any} handler @param {unknown[]} rest */
    constructor(start, handler, rest) {
      // A callback can clear a timer that the host has already begun to fire.
      const fire = AsyncResource.bind((/** @type {unknown[]} */ ...values) => (this.isClosed ? undefined : handler.apply(this, values)));
      this.start = () => start(typeof handler === 'function' ? fire : handler, ...rest);
      this.id = this.start();
    }

    refresh() {
      host.clearTimeout(this.id);
      if (!this.isClosed) this.id = this.start();
      return this;
    }

    close() {
      this.isClosed = true;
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
    return isCalledByPackage(start) ? native(...values) : new Timeout(ours, values[0], values.slice(1));
  }, { [promisify.custom]: native[promisify.custom] });

  /** @param {any} timer */
  function clear(timer) {
    if (timer instanceof Timeout) timer.close();
    else if (typeof timer === 'object' || timer === undefined || isCalledByPackage(clear)) clearTimeout(timer);
    else host.clearTimeout(timer);
  }

  Object.assign(timers, { clearTimeout: clear, clearInterval: clear });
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
  globalThis.Date = new Proxy(Date, {
    construct: (real, values, made) => Reflect.construct(real, values.length > 0 ? values : [Date.now()], made),
    apply: () => String(new Date()),
  });
}

module.exports = { installTimers, installVirtualClock };
