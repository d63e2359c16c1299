// A gamepad: its left stick walks and its right stick looks. A button that no script has bound by its own name stands for
// one of the hinted keys. A click of the left stick jumps, and so does A if no key is hinted.
import type { Orbit } from '../scene/orbit';
import { setData } from '../ui/dom';
import type { Menus } from '../ui/menus';
import type { Keys } from './keys';
import { type Walking, wishOfStick } from './walking';

/** The standard layout's buttons. With `pad_` before them, these are their names as keys. */
const BUTTONS = 'a b x y lb rb lt rt back start ls rs up down left right'.split(' ');
/** These stand for the hinted keys, in the order of the hints. */
export const PAD_BUTTONS = BUTTONS.slice(0, 8).map((name) => name.toUpperCase());
const DEAD_ZONE = 0.2;
/** A stick that is pushed all the way turns the camera like a drag at this speed. */
const PIXELS_A_SECOND = 450;
const MAX_STEP_SECONDS = 0.1;

export class Gamepads {
  private wasPressed: boolean[] = [];
  private polledAt = 0;

  constructor(
    private readonly keys: Keys,
    private readonly walking: Walking,
    private readonly orbit: Orbit,
    private readonly menus: Menus,
    private readonly jump: () => void,
  ) {}

  /** Browsers raise no events for a gamepad's controls, so this is called in each frame. */
  poll(hinted: string[], bound: string[]): void {
    // Some browsers offer no gamepads on plain HTTP.
    const pad = navigator.getGamepads?.().find((pad) => pad?.mapping === 'standard');
    const [right = 0, down = 0, lookRight = 0, lookDown = 0] = pad?.axes ?? [];
    setData('gamepad', String(Boolean(pad)));
    this.walking.set('gamepad', wishOfStick(right, down));

    const now = performance.now() / 1000;
    const pixels = PIXELS_A_SECOND * Math.min(now - this.polledAt, MAX_STEP_SECONDS);
    this.polledAt = now;
    if (Math.hypot(lookRight, lookDown) > DEAD_ZONE) this.orbit.turn(lookRight * pixels, lookDown * pixels);

    const isPressed = BUTTONS.map((_, index) => Boolean(pad?.buttons[index]?.pressed));
    BUTTONS.forEach((button, index) => {
      const name = `pad_${button}`;
      if (!isPressed[index]) [name, `${name} as a key`].forEach((source) => this.keys.set(source));
      if (!isPressed[index] || this.wasPressed[index] || this.menus.pressPad(button)) return;
      this.keys.set(name, name);
      if (bound.includes(name)) return;
      if (index < PAD_BUTTONS.length) this.keys.set(`${name} as a key`, hinted[index]);
      if (button === 'ls' || (button === 'a' && hinted.length === 0)) this.jump();
    });
    this.wasPressed = isPressed;
  }
}
