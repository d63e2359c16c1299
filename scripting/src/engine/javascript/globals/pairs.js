// The parts of `URLSearchParams` and `Headers` that work on JavaScript's own values: any value
// counts as its text, and any iterable as a list.

/**
 * Converts what a constructor is given into a string or a list of pairs of strings.
 * @param {any} init
 */
exports.pairsOf = (init) => {
  if (init === undefined || init === null) return init;
  if (Object(init) !== init) return `${init}`;
  if (!init[Symbol.iterator]) {
    // Unlike on the web, an undefined field is left out, as it is everywhere in the API.
    return Object.entries(init).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
  }
  return Array.from(init, (/** @type {any} */ pair) => {
    const parts = Object(pair) === pair ? Array.from(pair, (part) => `${part}`) : [];
    if (parts.length !== 2) throw new TypeError('each pair must be a list of a name and a value');
    return parts;
  });
};

/** @param {Function} method */
exports.nameAndValue = (method) =>
  /**
   * @this {object}
   * @param {unknown[]} values
   */
  function (...values) {
    return method.apply(this, values.map((value) => `${value}`));
  };

/**
 * For a method that takes a name, and perhaps a value.
 * @param {Function} method
 */
exports.name = (method) =>
  /**
   * @this {object}
   * @param {unknown[]} values
   */
  function (...values) {
    if (values[1] === undefined) values = values.slice(0, 1);
    return method.apply(this, values.map((value) => `${value}`));
  };

/**
 * The standards give an iterator, and the API table gives an array. This gives an array with `next`.
 * @param {(this: object) => unknown[]} method
 */
exports.iterator = (method) =>
  /** @this {object} */
  function () {
    const items = method.call(this);
    const iterator = items.values();
    return Object.defineProperty(items, 'next', { value: () => iterator.next() });
  };
