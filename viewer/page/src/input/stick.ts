// The stick that a touch screen walks with.
import { element } from '../ui/dom';
import { type Walking, wishOfStick } from './walking';

/** How far the knob can go, as a share of the stick's width. */
const TRAVEL = 0.4;

export function watchStick(walking: Walking): void {
  const [stick, knob] = [element('stick'), element('stick-knob')];
  const push = (right: number, down: number): void => {
    const pixels = (stick.offsetWidth * TRAVEL) / Math.max(Math.hypot(right, down), 1);
    knob.style.translate = `${right * pixels}px ${down * pixels}px`;
    walking.set('stick', wishOfStick(right, down));
  };
  const follow = ({ clientX, clientY }: PointerEvent): void => {
    const { left, top, width } = stick.getBoundingClientRect();
    push((clientX - left - width / 2) / (width * TRAVEL), (clientY - top - width / 2) / (width * TRAVEL));
  };
  stick.onpointerdown = (down) => {
    stick.setPointerCapture(down.pointerId);
    follow(down);
  };
  stick.onpointermove = (move) => stick.hasPointerCapture(move.pointerId) && follow(move);
  stick.onlostpointercapture = () => push(0, 0);
  stick.oncontextmenu = (event) => event.preventDefault();
}
