/**
 * A running script reads the clock many times a second. A longer gap than this means that the tab was frozen or the
 * machine was asleep, or else that the watchdog is about to end the worker.
 */
const LONGEST_GAP_MS = 3000;

/** Returns a clock, in milliseconds, that leaves out the time for which the worker was not running. */
export function awakeClock(now: () => number = () => performance.now()): () => number {
  let [last, awake] = [now(), 0];
  return () => {
    const gap = now() - last;
    last += gap;
    if (gap > 0 && gap < LONGEST_GAP_MS) awake += gap;
    return awake;
  };
}
