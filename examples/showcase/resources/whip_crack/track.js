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
  const resting = -70 * Math.min(0.4 + 5 * place, 1) * (1 - ease((place - 0.25) / 0.35));
  const drawnBack = 170 + 22 * place;
  const thrown = 30 * (1 - place) ** 4;
  const draw = ease((time - 0.15 - 0.3 * place) / 0.35);
  // The turn speeds up toward the tip, which is what makes a whip crack.
  const cast = ease((time - 0.79 - 0.21 * place ** 0.7) / 0.13);
  const sink = ease((time - 1.2) / 0.6);
  return resting + (drawnBack - resting) * draw + (thrown - drawnBack) * cast + (resting - thrown) * sink;
}

/**
 * @param {number} seconds the length of the loop
 * @returns {Whipcord.LashTrack}
 */
module.exports = (seconds) => ({
  rate: RATE,
  length: 2.2,
  space: 'body',
  frames: Array.from({ length: seconds * RATE }, (_, frame) =>
    Array.from({ length: SEGMENTS }, (_, piece) => [0, pitch(frame / RATE, piece / (SEGMENTS - 1))]).flat()),
});
