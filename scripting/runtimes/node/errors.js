// Converts errors to and from the host's, with the script's files and lines.
'use strict';
const { isAbsolute, relative, sep } = require('node:path');
const { fileURLToPath } = require('node:url');
const { inspect, types } = require('node:util');

/** @typedef {{ name: string, message: string, trace: string[] }} HostError */

const MOST_PLACES = 8;
const FOLDER = process.cwd();
const CLASSES = new Map([TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError].map((made) => [made.name, made]));
/** Where each of the host's errors was thrown, if that was in another script. @type {WeakMap<object, string[]>} */
const earlierPlaces = new WeakMap();
// The adapter's own calls take up some of a stack.
Error.stackTraceLimit = 16;

/** The places in a stack that are in the resource's folder, as `file:line`. A compiler's error starts with one. @param {unknown} stack */
function placesIn(stack) {
  return [...String(stack).matchAll(/^(?: +at (?:async )?(?:[^(/\\]+ \()?)?((?:file:\/|[A-Za-z]:)?[/\\].+?):(\d+)(?::\d+\)?)?$/gm)]
    .map(([, file, line]) => `${relative(FOLDER, file.startsWith('file:') ? fileURLToPath(file) : file).replaceAll(sep, '/')}:${line}`)
    .filter((place) => !place.startsWith('../') && !isAbsolute(place))
    .slice(0, MOST_PLACES);
}

/** @param {any} thrown @returns {HostError} */
function describeError(thrown) {
  if (!types.isNativeError(thrown) && !(thrown instanceof Error)) {
    return { name: 'Error', message: typeof thrown === 'string' ? thrown : inspect(thrown), trace: [] };
  }
  // A failed connection has only a code.
  const { name, message, code = '', stack } = /** @type {NodeJS.ErrnoException} */ (thrown);
  return { name: String(name), message: String(message || code), trace: [...(earlierPlaces.get(thrown) ?? []), ...placesIn(stack)] };
}

/** @param {HostError} described */
function makeError({ name, message, trace }) {
  const error = new (CLASSES.get(name) ?? Error)(message);
  if (error.name !== name) Object.defineProperty(error, 'name', { value: name, writable: true, configurable: true });
  earlierPlaces.set(error, trace);
  return error;
}

module.exports = { FOLDER, placesIn, describeError, makeError };
