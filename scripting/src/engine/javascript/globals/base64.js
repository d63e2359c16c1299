// `atob` and `btoa`, from the HTML standard.

/**
 * @param {string} name
 * @param {(text: string) => string | null} convert
 * @param {string} problem
 * @returns {(...values: unknown[]) => string}
 */
function converter(name, convert, problem) {
  return (...values) => {
    if (values.length === 0) throw new TypeError(`${name}: the text is required`);
    const result = convert(`${values[0]}`);
    if (result !== null) return result;
    const { DOMException } = require('./dom-exception');
    throw new DOMException(`${name}: ${problem}`, 'InvalidCharacterError');
  };
}

exports.atob = () => converter('atob', host.fromBase64, 'the text is not Base64');
exports.btoa = () => converter('btoa', host.toBase64, 'the text has a character above U+00FF');
