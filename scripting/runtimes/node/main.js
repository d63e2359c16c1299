// Runs one resource's server scripts in Node.js.
'use strict';
const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { installApi } = require('./api');
const { openDoorbell } = require('./channel');
const { installConsole } = require('./console');
const { FOLDER, placesIn } = require('./errors');
const { answer, tell } = require('./host');
const { settle } = require('./read-values');
const { slots } = require('./references');
const { installTimers, installVirtualClock } = require('./timers');
const { ToHost } = require('./wire');
const { limits, writeError } = require('./write-values');

/** @param {{ limits: typeof limits, isVirtual: boolean, api: string }} setup */
function start(setup) {
  Object.assign(limits, setup.limits);
  const functions = installApi(JSON.parse(setup.api));
  installTimers(functions);
  installConsole();
  if (setup.isVirtual) installVirtualClock();
  if (functions.test) Object.assign(globalThis, { test: functions.test });
}

/** Returns a promise if the script can only be imported. @param {string} path */
function load(path) {
  const file = (process.argv[1] = require.resolve(resolve(FOLDER, path)));
  // This is what `require.main` is made from.
  Object.defineProperty(process, 'mainModule', { get: () => require.cache[file], configurable: true });
  if (/\.[cm]?ts$/i.test(file) && !process.features.typescript) {
    throw new Error(`${path} is TypeScript, which Node.js runs from version 22.18 on, and this is ${process.version}`);
  }
  try {
    require(file);
    return undefined;
  } catch (error) {
    const { code = '' } = /** @type {NodeJS.ErrnoException} */ (error ?? {});
    // A script that has begun to run, and has then required such a module, must not run twice.
    const isItself = placesIn(/** @type {Error} */ (error)?.stack).length === 0;
    if (isItself && ['ERR_REQUIRE_ESM', 'ERR_REQUIRE_ASYNC_MODULE'].includes(code)) return import(pathToFileURL(file).href);
    throw error;
  }
}

const turn = () => {};
const trace = () => placesIn(new Error().stack);
[start, load, turn, trace, settle].forEach((own, slot) => slots.set(slot, [own]));

for (const [event, during] of [['uncaughtException', 'a callback'], ['unhandledRejection', 'an unhandled promise']]) {
  // As in Node, a script's own listener takes over.
  process.on(event, (error) => process.listenerCount(event) === 1 && tell(ToHost.uncaught, (writer) => writeError(writer.text(during), error)));
}

openDoorbell().on('data', (rings) => [...rings].forEach(answer));
