// The parts of `TextEncoder` and `TextDecoder` that work on JavaScript's own values.

/** @param {Function} encode */
exports.encode = (encode) =>
  /** @this {TextEncoder} */
  function (text = '') {
    return encode.call(this, `${text}`);
  };

exports.encodeInto = () =>
  /**
   * @this {TextEncoder}
   * @param {string} source
   * @param {unknown} destination
   */
  function (source, destination) {
    if (!(destination instanceof Uint8Array)) throw new TypeError('encodeInto: the destination must be a Uint8Array');
    // Each code unit takes at least a byte. The extra one keeps a surrogate pair at the end whole.
    const text = `${source}`.slice(0, destination.length + 1);
    const bytes = this.encode(text);
    let [read, written] = [text.length, bytes.length];
    if (written > destination.length) {
      written = destination.length;
      while ((bytes[written] & 0xc0) === 0x80) written--;
      read = 0;
      for (let index = 0; index < written; index++) {
        if ((bytes[index] & 0xc0) !== 0x80) read += bytes[index] >= 0xf0 ? 2 : 1;
      }
    }
    destination.set(bytes.subarray(0, written));
    return { read, written };
  };

/** @param {Function} decode */
exports.decode = (decode) =>
  /**
   * @this {TextDecoder}
   * @param {unknown} input
   * @param {unknown} options
   */
  function (input, options) {
    const bytes = ArrayBuffer.isView(input) ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength) : input;
    return decode.call(this, bytes, options);
  };
