// `crypto.getRandomValues`, from the Web Cryptography standard.

const MOST_BYTES = 65536;

/** @type {(message: string, name: string) => Error} */
function refusal(message, name) {
  const { DOMException } = require('./dom-exception');
  return new DOMException(`crypto.getRandomValues: ${message}`, name);
}

exports.getRandomValues = () => (/** @type {unknown} */ array) => {
  const kind = Object.prototype.toString.call(array);
  if (!ArrayBuffer.isView(array) || !/int/i.test(kind)) {
    throw refusal('the array must be a typed array of integers, such as a Uint8Array', 'TypeMismatchError');
  }
  if (array.byteLength > MOST_BYTES) {
    throw refusal(`the array must have at most ${MOST_BYTES} bytes, got ${array.byteLength}`, 'QuotaExceededError');
  }
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(host.randomBytes(array.byteLength));
  return array;
};
