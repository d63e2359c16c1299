// V8's `Error.captureStackTrace`, which many packages call, for boa.

exports.captureStackTrace = () =>
  /**
   * @param {object} target
   * @param {Function} [above] the trace starts with this function's caller
   */
  (target, above) => {
    const frames = (new Error().stack ?? '').split('\n');
    const caller = frames.findIndex((frame) => /\.\w+:\d/.test(frame));
    const hidden = above?.name ? frames.findIndex((frame) => frame.includes(`at ${above.name} (`)) : -1;
    const value = frames.slice(Math.max(caller, hidden + 1)).join('\n');
    Object.defineProperty(target, 'stack', { value, writable: true, configurable: true });
  };
