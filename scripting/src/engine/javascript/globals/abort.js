// `AbortController` and `AbortSignal`, from the DOM standard.

const { DOMException } = require('./dom-exception');
const { EventTarget, trustedEvent } = require('./events');

/** Only this module may construct a signal. */
const PERMIT = Symbol();

/** @type {(signal: AbortSignal, reason?: unknown) => void} */
let abort;

class AbortSignal extends EventTarget {
  /** @type {unknown} */
  #reason;
  /** @type {Function | null} */
  #handler = null;
  #callHandler = (/** @type {unknown} */ event) => this.#handler?.(event);
  /**
   * For a signal that `any` made, the signals that it follows. None of them follows another.
   * @type {Set<AbortSignal> | undefined}
   */
  #sources;
  /** @type {Set<AbortSignal>} */
  #followers = new Set();

  static {
    abort = (signal, reason = new DOMException('This operation was aborted', 'AbortError')) => {
      if (signal.aborted) return;
      const signals = [signal, ...signal.#followers];
      for (const each of signals) {
        each.#reason = reason;
        for (const source of each.#sources ?? []) source.#followers.delete(each);
      }
      for (const each of signals) each.dispatchEvent(trustedEvent('abort'));
    };
  }

  /** @param {symbol} permit */
  constructor(permit) {
    if (permit !== PERMIT) throw new TypeError("AbortSignal: scripts can't construct one. Use an AbortController");
    super();
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal(PERMIT);
    abort(signal, reason);
    return signal;
  }

  /** @param {number} ms */
  static timeout(ms) {
    if (!(ms >= 0)) throw new TypeError('AbortSignal.timeout: ms must be a number from 0 up');
    const signal = new AbortSignal(PERMIT);
    setTimeout(() => abort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError')), ms);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    const all = [...signals];
    if (!all.every((each) => each instanceof AbortSignal)) {
      throw new TypeError('AbortSignal.any: the list must hold only AbortSignals');
    }
    const aborted = all.find((each) => each.aborted);
    if (aborted) return AbortSignal.abort(aborted.reason);
    const signal = new AbortSignal(PERMIT);
    signal.#sources = new Set(all.flatMap((each) => [...(each.#sources ?? [each])]));
    for (const source of signal.#sources) source.#followers.add(signal);
    return signal;
  }

  get aborted() { return this.#reason !== undefined; }
  get reason() { return this.#reason; }
  get onabort() { return this.#handler; }

  set onabort(handler) {
    this.#handler = typeof handler === 'function' ? handler : null;
    if (this.#handler) this.addEventListener('abort', this.#callHandler);
    else this.removeEventListener('abort', this.#callHandler);
  }

  throwIfAborted() {
    if (this.aborted) throw this.#reason;
  }

  get [Symbol.toStringTag]() { return 'AbortSignal'; }
}

class AbortController {
  #signal = new AbortSignal(PERMIT);

  get signal() { return this.#signal; }

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.#signal, reason);
  }

  get [Symbol.toStringTag]() { return 'AbortController'; }
}

exports.AbortController = AbortController;
exports.AbortSignal = AbortSignal;
