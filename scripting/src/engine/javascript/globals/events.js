// `Event`, `CustomEvent` and `EventTarget`, from the DOM standard. There is no tree of targets, so
// an event only ever reaches the one that it is dispatched on.

const { DOMException } = require('./dom-exception');

/**
 * @typedef {{ bubbles?: boolean, cancelable?: boolean, composed?: boolean, detail?: unknown }} Init
 * @typedef {{ capture?: boolean, once?: boolean, passive?: boolean, signal?: EventTarget & { aborted: boolean } }} Options
 * @typedef {Function | { handleEvent: Function }} Callback
 * @typedef {{ once: boolean, passive: boolean, remove: () => void }} Listener
 * @typedef {object} State
 * @property {string} type
 * @property {Init} init
 * @property {number} timeStamp
 * @property {EventTarget} [target]
 * @property {boolean} [dispatching]
 * @property {boolean} [cancelled]
 * @property {boolean} [passive] whether the listener that is running may not cancel it
 * @property {boolean} [stopped]
 * @property {boolean} [stoppedAtOnce]
 * @property {boolean} [trusted]
 */

/** @type {(event: Event) => State} */
let stateOf;

class Event {
  static NONE = 0;
  static CAPTURING_PHASE = 1;
  static AT_TARGET = 2;
  static BUBBLING_PHASE = 3;

  /** @type {State} */
  #state;

  static {
    stateOf = (event) => event.#state;
  }

  /**
   * @param {string} type
   * @param {Init | null} [init]
   */
  constructor(type, init) {
    if (type === undefined) throw new TypeError('Event: the type is required');
    const { bubbles, cancelable, composed } = init ?? {};
    this.#state = { type: `${type}`, init: { bubbles, cancelable, composed }, timeStamp: performance.now() };
  }

  get type() { return this.#state.type; }
  get bubbles() { return !!this.#state.init.bubbles; }
  get cancelable() { return !!this.#state.init.cancelable; }
  get composed() { return !!this.#state.init.composed; }
  get timeStamp() { return this.#state.timeStamp; }
  get isTrusted() { return !!this.#state.trusted; }
  get target() { return this.#state.target ?? null; }
  get srcElement() { return this.target; }
  get currentTarget() { return this.#state.dispatching ? this.target : null; }
  get eventPhase() { return this.#state.dispatching ? Event.AT_TARGET : Event.NONE; }
  get defaultPrevented() { return !!this.#state.cancelled; }
  get returnValue() { return !this.#state.cancelled; }
  set returnValue(value) { if (!value) this.preventDefault(); }
  get cancelBubble() { return !!this.#state.stopped; }
  set cancelBubble(value) { if (value) this.stopPropagation(); }
  get [Symbol.toStringTag]() { return 'Event'; }

  composedPath() {
    return this.#state.dispatching ? [this.target] : [];
  }

  preventDefault() {
    if (this.cancelable && !this.#state.passive) this.#state.cancelled = true;
  }

  stopPropagation() {
    this.#state.stopped = true;
  }

  stopImmediatePropagation() {
    this.#state.stopped = this.#state.stoppedAtOnce = true;
  }
}

class CustomEvent extends Event {
  #detail;

  /**
   * @param {string} type
   * @param {Init | null} [init]
   */
  constructor(type, init) {
    super(type, init);
    this.#detail = init?.detail ?? null;
  }

  get detail() { return this.#detail; }
  get [Symbol.toStringTag]() { return 'CustomEvent'; }
}

/** @type {(options?: Options | boolean | null) => Options} */
const optionsOf = (options) => (typeof options === 'object' ? (options ?? {}) : { capture: options });

/** @type {(type: string, capture?: boolean) => string} */
const keyOf = (type, capture) => `${capture ? 'capture' : 'bubble'} ${type}`;

/**
 * Calls a listener. Its error is reported as uncaught, and doesn't stop the other listeners.
 * @param {Callback} callback
 * @param {Event} event
 */
function notify(callback, event) {
  try {
    if (typeof callback === 'function') callback.call(event.target, event);
    else callback.handleEvent(event);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

class EventTarget {
  /** @type {Map<string, Map<Callback, Listener>>} */
  #listeners = new Map();

  /**
   * @param {string} type
   * @param {Callback | null} callback
   * @param {Options | boolean} [options]
   */
  addEventListener(type, callback, options) {
    const { capture, once, passive, signal } = optionsOf(options);
    if (callback === null || callback === undefined || signal?.aborted) return;
    if (Object(callback) !== callback) throw new TypeError('addEventListener: the listener must be a function');
    const key = keyOf(type, capture);
    const listeners = this.#listeners.get(key) ?? new Map();
    if (listeners.has(callback)) return;
    const remove = () => {
      signal?.removeEventListener('abort', remove);
      listeners.delete(callback);
      if (listeners.size === 0) this.#listeners.delete(key);
    };
    signal?.addEventListener('abort', remove);
    this.#listeners.set(key, listeners.set(callback, { once: !!once, passive: !!passive, remove }));
  }

  /**
   * @param {string} type
   * @param {Callback} callback
   * @param {Options | boolean} [options]
   */
  removeEventListener(type, callback, options) {
    this.#listeners.get(keyOf(type, optionsOf(options).capture))?.get(callback)?.remove();
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    if (!(event instanceof Event)) throw new TypeError('dispatchEvent: the event must be an Event');
    const state = stateOf(event);
    if (state.dispatching) throw new DOMException('The event is already being dispatched', 'InvalidStateError');
    state.target = this;
    state.dispatching = true;
    for (const capture of [true, false]) {
      const listeners = this.#listeners.get(keyOf(state.type, capture));
      if (!listeners || state.stopped) continue;
      for (const [callback, listener] of [...listeners]) {
        if (state.stoppedAtOnce || listeners.get(callback) !== listener) continue;
        if (listener.once) listener.remove();
        state.passive = listener.passive;
        notify(callback, event);
      }
    }
    state.dispatching = state.passive = state.stopped = state.stoppedAtOnce = false;
    return !state.cancelled;
  }

  get [Symbol.toStringTag]() { return 'EventTarget'; }
}

/**
 * An event that Whipcord raises, and not a script.
 * @param {string} type
 */
exports.trustedEvent = (type) => {
  const event = new Event(type);
  stateOf(event).trusted = true;
  return event;
};
exports.CustomEvent = CustomEvent;
exports.Event = Event;
exports.EventTarget = EventTarget;
