// Lets boa's `JSON.parse` read half of a surrogate pair. Each surrogate is hidden from the parser
// as a private character and four hex digits, and put back afterwards.

const SURROGATE = /\\ud[89a-f]|[\ud800-\udfff]/i;
// Other escapes are matched too, so that the second half of `\\` starts none.
const TO_HIDE = /\\u(d[89a-f][\da-f]{2}|e000)|([\ud800-\udfff\ue000])|\\./gi;

/** @param {string} text */
const hide = (text) =>
  text.replace(TO_HIDE, (match, digits, unit) =>
    digits || unit ? `\ue000${digits ?? unit.charCodeAt(0).toString(16)}` : match,
  );

/** @type {(value: unknown) => unknown} */
function restore(value) {
  if (typeof value === 'string') {
    return value.replace(/\ue000(.{4})/g, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(restore);
  return Object.fromEntries(Object.entries(value).map((entry) => entry.map(restore)));
}

/** @type {(holder: any, name: string, reviver: Function) => unknown} */
function revive(holder, name, reviver) {
  const value = holder[name];
  for (const key of typeof value === 'object' && value !== null ? Object.keys(value) : []) {
    const revived = revive(value, key, reviver);
    if (revived === undefined) delete value[key];
    else Object.defineProperty(value, key, { value: revived, writable: true, enumerable: true, configurable: true });
  }
  return reviver.call(holder, name, value);
}

/** @type {(parse: typeof JSON.parse) => typeof JSON.parse} */
exports.parse = (parse) => (source, reviver) => {
  const text = `${source}`;
  let isParsed = false;
  try {
    if (typeof reviver !== 'function') return parse(text);
    return parse(text, function (...values) {
      isParsed = true;
      return reviver.apply(this, values);
    });
  } catch (error) {
    if (isParsed || !SURROGATE.test(text)) throw error;
  }
  const value = restore(parse(hide(text)));
  return typeof reviver === 'function' ? revive({ '': value }, '', reviver) : value;
};
