// Answers the commonest calls without asking the host. Anything unusual still goes there, so every error is the host's.
'use strict';
const { prototypes } = require('./read-values');
const { heldBy } = require('./references');

/** @typedef {Record<string, number>} Vector */
/** @typedef {(this: any, ...values: any[]) => any} Method */

/** A smaller sum of squares has lost precision. */
const LEAST_SQUARE = 1e-300;
/** @type {Record<string, (a: number, b: number) => number>} */
const OPERATORS = { add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b };

/** @param {string[]} fields @param {string} name @param {Method} slow @param {object} prototype @returns {Method | undefined} */
function vectorShortcut(fields, name, slow, prototype) {
  const isVector = (/** @type {Vector} */ own) => Object.prototype.isPrototypeOf.call(prototype, own) && fields.every((field) => Number.isFinite(own[field]));
  /** @param {Vector} vector @param {number[]} parts */
  const fill = (vector, parts) => {
    for (let index = 0; index < fields.length; index++) vector[fields[index]] = parts[index];
    return vector;
  };
  /** @param {(a: number, b: number) => number} term @param {boolean} isRoot @param {boolean} hasOther @returns {Method} */
  const sumOf = (term, isRoot, hasOther) => function (given) {
    const other = hasOther ? given : this;
    const sum = isVector(this) && isVector(other) ? fields.reduce((sum, field) => sum + term(this[field], other[field]), 0) : NaN;
    if (!Number.isFinite(sum) || (isRoot && sum < LEAST_SQUARE)) return slow.call(this, given);
    return isRoot ? Math.sqrt(sum) : sum;
  };
  switch (name) {
    case 'new': return (...parts) => (parts.length === fields.length && parts.every(Number.isFinite) ? fill(Object.create(prototype), parts) : slow(...parts));
    case 'clone': return function () {
      return isVector(this) ? fill(Object.create(prototype), fields.map((field) => this[field])) : slow.call(this);
    };
    case 'add': case 'sub': case 'mul': return function (other) {
      const isFactor = name === 'mul' && typeof other === 'number';
      const parts = isVector(this) && (isFactor || isVector(other)) && fields.map((field) => OPERATORS[name](this[field], isFactor ? other : other[field]));
      return parts && parts.every(Number.isFinite) ? fill(this, parts) : slow.call(this, other);
    };
    case 'dot': return sumOf(OPERATORS.mul, false, true);
    case 'distance': return sumOf((a, b) => (a - b) * (a - b), true, true);
    case 'length': return sumOf(OPERATORS.mul, true, false);
    case 'lengthSquared': return sumOf(OPERATORS.mul, false, false);
    default: return undefined;
  }
}

/**
 * Returns a quicker form of an entry's function, or else that function.
 * @param {import('./api').Group} group
 * @param {import('./api').Entry} entry
 * @param {Method} slow
 * @param {object} prototype
 * @returns {Method}
 */
function shortcutFor(group, { kind, name, key }, slow, prototype) {
  if (group.name.startsWith('Vector') && kind !== 'Setter') return vectorShortcut(group.fields, kind === 'Constructor' ? 'new' : name, slow, prototype) ?? slow;
  if (key === 'get Player#position') {
    return function () {
      const position = heldBy(this)?.position;
      if (!position) return slow.call(this);
      const made = Object.create(prototypes.get('Vector3'));
      [made.x, made.y, made.z] = position;
      return made;
    };
  }
  if (kind !== 'Getter' || name !== 'id') return slow;
  return function () {
    const held = heldBy(this);
    return held ? (held.entityId ??= slow.call(this)) : slow.call(this);
  };
}

module.exports = { shortcutFor };
