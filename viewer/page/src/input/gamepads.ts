// A gamepad: its left stick walks, its right stick looks, and its buttons press the keys that client scripts have bound.
// A click of the left stick jumps, and so does A if no key is bound.
import type { Orbit } from '../scene/orbit';
import type { Send } from '../source';
import { setData } from '../ui/dom';
import { type Walking, wishOfStick } from './walking';

/** The names of the standard layout's first buttons. They stand for the bound keys, in the order of the hints. */
export const PAD_BUTTONS = ['A', 'B', 'X', 'Y', 'LB', 'RB', 'LT', 'RT'];
const [A, LEFT_STICK] = [0, 10];
const DEAD_ZONE = 0.2;
/** A stick that is pushed all the way turns the camera like a drag at this speed. */
const PIXELS_A_SECOND = 450;
const MAX_STEP_SECONDS = 0.1;

export class Gamepads {
  private wasPressed: boolean[] = [];
  private polledAt = 0;

  constructor(private readonly send: Send, private readonly walking: Walking, private readonly orbit: Orbit) {}

  /** Browsers raise no events for a gamepad's controls, so this is called in each frame. */
  poll(keys: string[]): void {
    // Some browsers offer no gamepads on plain HTTP.
    const pad = navigator.getGamepads?.().find((pad) => pad?.mapping === 'standard');
    const [right = 0, down = 0, lookRight = 0, lookDown = 0] = pad?.axes ?? [];
    setData('gamepad', String(Boolean(pad)));
    this.walking.set('gamepad', wishOfStick(right, down));

    const now = performance.now() / 1000;
    const pixels = PIXELS_A_SECOND * Math.min(now - this.polledAt, MAX_STEP_SECONDS);
    this.polledAt = now;
    if (Math.hypot(lookRight, lookDown) > DEAD_ZONE) this.orbit.turn(lookRight * pixels, lookDown * pixels);

    const isPressed = pad?.buttons.map(({ pressed }) => pressed) ?? [];
    const wentDown = (index: number): boolean => Boolean(isPressed[index]) && !this.wasPressed[index];
    keys.slice(0, PAD_BUTTONS.length).forEach((key, index) => wentDown(index) && this.send({ type: 'press', key }));
    if (wentDown(LEFT_STICK) || (keys.length === 0 && wentDown(A))) this.send({ type: 'jump' });
    this.wasPressed = isPressed;
  }
}
