// What `toLocaleString` and its relatives share. There is no `Intl`, so they know a few locales and
// options, and throw on the others.

/** @typedef {readonly unknown[] | { from: number, to: number } | RegExp} Allowed */

/**
 * The first of the locales that a script asks for, in lower case.
 * @param {unknown} locales
 */
function requested(locales) {
  const [first = 'en-US'] = Array.isArray(locales) ? locales : [locales];
  return `${first}`.toLowerCase();
}

/**
 * Finds the requested locale among those that are known.
 * @param {string} call
 * @param {unknown} locales
 * @param {string[]} known
 */
exports.chooseLocale = (call, locales, known) => {
  const wanted = requested(locales);
  const found = known.find((locale) => locale.toLowerCase() === wanted);
  if (found) return found;
  throw new RangeError(`${call}: the locale '${wanted}' is not supported. Use one of ${known.join(', ')}`);
};

/** @param {unknown} locales */
exports.languageOf = (locales) => requested(locales).split('-')[0];

/** @type {(value: any, allowed?: Allowed) => boolean} */
function isAllowed(value, allowed) {
  if (allowed instanceof RegExp) return allowed.test(value);
  if (allowed && 'from' in allowed) return Number.isInteger(value) && value >= allowed.from && value <= allowed.to;
  return !!allowed?.includes(value);
}

/**
 * Checks the options, and gives those that are set.
 * @param {string} call
 * @param {unknown} options
 * @param {Record<string, Allowed>} known
 * @returns {Record<string, any>}
 */
exports.readOptions = (call, options, known) => {
  const given = Object.entries(options ?? {}).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!isAllowed(value, Object.hasOwn(known, name) ? known[name] : undefined)) {
      throw new RangeError(`${call}: the locale option ${name}: ${String(value)} is not supported`);
    }
  }
  return Object.fromEntries(given);
};

/** The lists that are being written. One that holds itself is written as nothing there. */
const open = new Set();

exports.list = () =>
  /**
   * @this {ArrayLike<any>}
   * @param {unknown} locales
   * @param {unknown} options
   */
  function (locales, options) {
    if (open.has(this)) return '';
    open.add(this);
    try {
      return Array.from(this, (item) => item?.toLocaleString(locales, options)).join(',');
    } finally {
      open.delete(this);
    }
  };
