// The keys that client scripts have bound, and the prompts in reach. Each is also a button, for screens without a keyboard.
import type { Panel, Prompt } from 'whipcord-client';
import { PAD_BUTTONS } from '../input/gamepads';
import { type Keys, captionOf } from '../input/keys';
import { element, make, onHold } from './dom';

export class Hints {
  /** The keys that a gamepad's buttons stand for: those with a label first, and the prompts' last. */
  padKeys: string[] = [];
  private readonly shown = new Map<string, string>();

  constructor(private readonly keys: Keys) {}

  show({ keys, keyLabels }: Panel, prompts: Prompt[]): void {
    element('jump-hint').hidden = keys.includes('space');
    const labels = new Map(Object.entries(keyLabels));
    // A gamepad's own buttons need no hint without a label.
    const bound = keys.filter((key) => !key.startsWith('pad_') || labels.has(key)).sort((a, b) => Number(labels.has(b)) - Number(labels.has(a)));
    this.padKeys = [...new Set([...bound, ...prompts.map(({ key }) => key)])].filter((key) => !key.startsWith('pad_'));
    this.fill('bound-keys', bound.map((key) => [key, labels.get(key)]));
    this.fill('prompts', prompts.map(({ key, text }) => [key, text]));
  }

  private fill(id: string, hints: [key: string, label: string | undefined][]): void {
    const rows = hints.map(([key, label]) => [key, label, PAD_BUTTONS[this.padKeys.indexOf(key)]] as const);
    const wanted = JSON.stringify(rows);
    if (wanted === this.shown.get(id)) return;
    this.shown.set(id, wanted);
    for (const old of element(id).querySelectorAll('button')) this.keys.set(`${id} ${old.value}`);
    element(id).replaceChildren(...rows.map(([key, label, padButton]) => {
      const button = Object.assign(make('button', label ? 'labelled' : '', make('kbd', '', captionOf(key)), label ? ` ${label}` : ''), { value: key });
      if (padButton) button.dataset.pad = padButton;
      onHold(button, (isDown) => this.keys.set(`${id} ${key}`, isDown ? key : undefined));
      return button;
    }));
  }
}
