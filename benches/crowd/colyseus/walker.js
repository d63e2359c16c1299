const METRES_PER_SECOND = 1.4;

/** Walks from one random place in a square to the next. */
export class Walker {
  /** @param {number} spread The square's side in metres. */
  constructor(spread) {
    this.spread = spread;
    this.place = this.randomPlace();
    this.goal = this.randomPlace();
  }

  /** @returns {{ x: number, y: number }} */
  randomPlace() {
    return { x: (Math.random() - 0.5) * this.spread, y: (Math.random() - 0.5) * this.spread };
  }

  /**
   * @param {number} seconds
   * @returns {number[]} x, y and z in centimetres, and the heading in 256ths of a turn.
   */
  step(seconds) {
    const { place, goal } = this;
    const stride = METRES_PER_SECOND * seconds;
    const angle = Math.atan2(goal.y - place.y, goal.x - place.x);
    place.x += Math.cos(angle) * stride;
    place.y += Math.sin(angle) * stride;
    if (Math.hypot(goal.x - place.x, goal.y - place.y) < stride) this.goal = this.randomPlace();
    return [Math.round(place.x * 100), Math.round(place.y * 100), 0, Math.round((angle / Math.PI) * 128) & 255];
  }
}
