'use strict';
// Still props on a grid around a point, a batch at a time to stay within the scripts' time limit.
const { COUNT, CENTRE_X } = require('./layout');
const SIDE_METRES = 2000;
const BATCH = 1000;
const COLUMNS = Math.ceil(Math.sqrt(COUNT));

/** @param {number} line A row or a column. */
const metres = (line) => ((line + 0.5) / COLUMNS - 0.5) * SIDE_METRES;

/** @param {number} first */
function spawnFrom(first) {
  const end = Math.min(first + BATCH, COUNT);
  for (let index = first; index < end; index++) {
    const y = metres(Math.floor(index / COLUMNS));
    kcds.world.Prop.spawn('barrel', { x: CENTRE_X + metres(index % COLUMNS), y, z: 0 });
  }
  if (end < COUNT) setTimeout(() => spawnFrom(end), 0);
  else console.log('the props are in place');
}

spawnFrom(0);
