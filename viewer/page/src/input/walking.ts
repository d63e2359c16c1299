// Adds up where the keyboard, the stick and the gamepad want to go, and tells the client when that changes.
import type { Send } from '../source';

/** A direction as the camera sees it. Only its angle matters. */
export interface Wish {
  right: number;
  forward: number;
  run: boolean;
}

const STILL: Wish = { right: 0, forward: 0, run: false };
/** How far a stick must be pushed to walk, and to run. */
const [WALK_FROM, RUN_FROM] = [0.25, 0.9];

/** Reads a stick whose axes go from -1 to 1. */
export function wishOfStick(right: number, down: number): Wish {
  const push = Math.hypot(right, down);
  return push < WALK_FROM ? STILL : { right, forward: -down, run: push >= RUN_FROM };
}

export class Walking {
  private readonly wishes = new Map<string, Wish>();
  /** While it is set, the player stands still whatever is held. */
  isDisabled = false;
  private yaw = 0;
  private lastSent = '0,0,false';

  constructor(private readonly send: Send) {
    // A hidden page hears of no release.
    document.addEventListener('visibilitychange', () => {
      this.wishes.clear();
      this.steer();
    });
  }

  set(device: string, wish: Wish): void {
    this.wishes.set(device, wish);
    this.steer();
  }

  /** Forward is where the camera looks: `yaw` radians about +z from +y. */
  face(yaw: number): void {
    this.yaw = yaw;
    this.steer();
  }

  /** For a new connection, which knows nothing of what is held. */
  sendAgain(): void {
    this.lastSent = '0,0,false';
  }

  private steer(): void {
    const add = (a: Wish, b: Wish): Wish => ({ right: a.right + b.right, forward: a.forward + b.forward, run: a.run || b.run });
    const { right, forward, run } = (this.isDisabled ? [] : [...this.wishes.values()]).reduce(add, STILL);
    const [sin, cos] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const [x, y] = [right * cos - forward * sin, right * sin + forward * cos];
    const wanted = [x, y, run].join();
    if (wanted !== this.lastSent) this.send({ type: 'steer', x, y, run });
    this.lastSent = wanted;
  }
}
