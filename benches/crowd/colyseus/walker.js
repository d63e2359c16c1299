// Wanders about a square as `whipcord bots` does. The figures are those of src/commands/bots/steering.rs.
const between = (/** @type {number} */ least, /** @type {number} */ most) => least + Math.random() * (most - least);
const KEPT_MS = 5000;

export class Walker {
  /** @type {{ ms: number, x: number, y: number, vx: number, vy: number }[]} Its last stretches of straight movement. */
  legs;
  heading = Math.random() * 2 * Math.PI;
  speed = 0;
  turnRate = 0;
  /** The seconds until the speed changes, and until the rate of turning does. */
  left = [0, 0];

  /** @param {number} spread The square's side in metres. @param {string} style */
  constructor(spread, style) {
    this.half = spread / 2;
    this.style = style;
    this.legs = [{ ms: performance.now(), x: between(-this.half, this.half), y: between(-this.half, this.half), vx: 0, vy: 0 }];
  }

  /** Where it really was. @param {number} ms @returns {[number, number]} */
  at(ms) {
    const leg = this.legs.findLast((leg) => leg.ms <= ms) ?? this.legs[0];
    return [leg.x + (leg.vx * (ms - leg.ms)) / 1000, leg.y + (leg.vy * (ms - leg.ms)) / 1000];
  }

  /** @param {number} ms */
  steer(ms) {
    const seconds = (ms - this.legs[this.legs.length - 1].ms) / 1000;
    if (this.style === 'steady' && seconds < 0.25) return;
    const [x, y] = this.at(ms);
    const [aheadX, aheadY] = [-Math.sin(this.heading), Math.cos(this.heading)];
    const [leavesX, leavesY] = [x + aheadX * this.speed * 0.5, y + aheadY * this.speed * 0.5].map((part) => Math.abs(part) > this.half);
    if (this.style === 'steady') {
      this.speed = 1.4;
      if (leavesX || leavesY) this.heading = Math.atan2(leavesX ? Math.abs(aheadX) * Math.sign(x) : -aheadX, leavesY ? -Math.abs(aheadY) * Math.sign(y) : aheadY);
      else if (Math.random() < seconds / 5) this.heading = Math.random() * 2 * Math.PI;
    } else {
      this.left = this.left.map((left) => left - seconds);
      if (this.left[0] <= 0) [this.speed, this.left[0]] = this.speed ? [0, between(0.5, 2.5)] : [3.5, between(2, 6)];
      if (this.left[1] <= 0) {
        [this.turnRate, this.left[1]] = this.turnRate ? [0, between(0.2, 1.2)] : [Math.sign(between(-1, 1)) * between(Math.PI / 6, Math.PI), between(0.2, 0.8)];
      }
      const isOutbound = (leavesX || leavesY) && aheadX * x + aheadY * y > 0;
      this.heading += seconds * (isOutbound ? Math.PI * Math.sign(aheadY * x - aheadX * y) : this.turnRate);
    }
    this.legs.push({ ms, x, y, vx: -Math.sin(this.heading) * this.speed, vy: Math.cos(this.heading) * this.speed });
    while (this.legs[1].ms < ms - KEPT_MS) this.legs.shift();
  }

  /** @param {number} ms @returns {number[]} x, y and z in centimetres, and the heading in 256ths of a turn. */
  message(ms) {
    return [...this.at(ms).map((metres) => Math.round(metres * 100)), 0, Math.round((this.heading / Math.PI) * 128) & 255];
  }
}
