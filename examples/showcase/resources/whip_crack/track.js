'use strict';
// An overhead crack, worked out rather than recorded: a turn runs down the lash three times.

const SEGMENTS = 14;
const RATE = 40;

/** @param {number} u */
const ease = (u) => (u <= 0 ? 0 : u >= 1 ? 1 : u * u * (3 - 2 * u));

/**
 * A piece's pitch in degrees: 0 is forward, 90 up and 180 back.
 * @param {number} time in seconds
 * @param {number} place 0 at the handle, 1 at the tip
 */
function pitch(time, place) {
  const resting = -60 * (1 - ease((place - 0.15) / 0.4));
  const drawnBack = 165 + 40 * place;
  const draw = ease((time - 0.15 - 0.3 * place) / 0.35);
  // The turn speeds up toward the tip, which is what makes a whip crack.
  const cast = ease((time - 0.82 - 0.2 * place ** 0.6) / 0.1);
  const sink = ease((time - 1.2) / 0.6);
  return resting + (drawnBack - resting) * draw - drawnBack * cast + resting * sink;
}

/**
 * @param {number} seconds the length of the loop
 * @returns {Whipcord.LashTrack}
 */
module.exports = (seconds) => ({
  rate: RATE,
  length: 1.8,
  space: 'body',
  frames: Array.from({ length: seconds * RATE }, (_, frame) =>
    Array.from({ length: SEGMENTS }, (_, piece) => [0, pitch(frame / RATE, piece / (SEGMENTS - 1))]).flat()),
});
