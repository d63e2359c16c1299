// The keys that client scripts have bound. Each hint is also a button, for screens without a keyboard.
import type { Panel } from 'whipcord-client';
import type { Send } from '../socket';
import { element, make } from './dom';

const MAX_KEYS = 12;

export class Hints {
  private shown = '';

  constructor(private readonly send: Send) {}

  show({ keys, keyLabels }: Panel): void {
    const wanted = JSON.stringify([keys, keyLabels]);
    if (wanted === this.shown) return;
    this.shown = wanted;
    const labels = new Map(Object.entries(keyLabels));
    const labelledFirst = [...keys].sort((a, b) => Number(labels.has(b)) - Number(labels.has(a)));
    element('bound-keys').replaceChildren(...labelledFirst.slice(0, MAX_KEYS).map((key) => {
      const label = labels.get(key);
      const button = make('button', '', make('kbd', '', key.toUpperCase()), label ? ` ${label}` : '');
      button.onclick = () => this.send({ type: 'press', key });
      return button;
    }));
  }
}
