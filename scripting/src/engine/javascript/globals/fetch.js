// The parts of `fetch` that work on JavaScript's own values.

/** @typedef {(url: unknown, options?: any) => Promise<unknown>} Fetch */

/**
 * The host takes a function in place of a signal, and calls it with the function that aborts.
 * @param {Fetch} fetch
 * @param {unknown} url
 * @param {{ signal: AbortSignal }} options
 */
async function fetchUntilAborted(fetch, url, options) {
  const { signal } = options;
  if (signal.aborted) throw signal.reason;
  let abort = () => {};
  const onAbort = () => signal.aborted && abort();
  signal.addEventListener('abort', onAbort);
  try {
    return await fetch(url, { ...options, signal: (/** @type {() => void} */ given) => void (abort = given) });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}

/** @type {(fetch: Fetch) => Fetch} */
exports.fetch = (fetch) => (url, options) => {
  try {
    if (options?.headers) options = { ...options, headers: require('./pairs').pairsOf(options.headers) };
    if (options?.signal?.addEventListener) return fetchUntilAborted(fetch, url, options);
  } catch (error) {
    return Promise.reject(error);
  }
  return fetch(url, options);
};
