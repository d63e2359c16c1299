// The keys that client scripts have bound. Each hint is also a button, for screens without a keyboard.
import type { Panel } from 'whipcord-client';
import { PAD_BUTTONS } from '../input/gamepads';
import type { Send } from '../source';
import { element, make } from './dom';

/** A tap raises no click while another finger is on the stick, so a finger counts when it is lifted. */
function onPress(button: HTMLElement, press: () => void): void {
  let isTouch = false;
  button.onpointerdown = ({ pointerType }) => (isTouch = pointerType === 'touch');
  button.onpointerup = () => isTouch && press();
  // A click from the keyboard has no count.
  button.onclick = ({ detail }) => (!isTouch || detail === 0) && press();
}

export class Hints {
  /** The bound keys in the order of their hints, which has those with a label first. */
  keys: string[] = [];
  private shown = '';

  constructor(private readonly send: Send) {
    element('jump').onpointerdown = () => send({ type: 'jump' });
  }

  show({ keys, keyLabels }: Panel): void {
    const wanted = JSON.stringify([keys, keyLabels]);
    if (wanted === this.shown) return;
    this.shown = wanted;
    element('jump-hint').hidden = keys.includes('space');
    const labels = new Map(Object.entries(keyLabels));
    this.keys = [...keys].sort((a, b) => Number(labels.has(b)) - Number(labels.has(a)));
    element('bound-keys').replaceChildren(...this.keys.map((key, index) => {
      const [label, padButton] = [labels.get(key), PAD_BUTTONS[index]];
      const button = make('button', '', make('kbd', '', key.toUpperCase()), label ? ` ${label}` : '');
      if (padButton) button.dataset.pad = padButton;
      onPress(button, () => this.send({ type: 'press', key }));
      return button;
    }));
  }
}
