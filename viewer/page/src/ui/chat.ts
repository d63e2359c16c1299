// Chat and commands.
import { Color } from 'three';
import type { ChatLine } from 'whipcord-client';
import type { Send } from '../source';
import { Completion } from './completion';
import { element, make, wellFormed } from './dom';
import { Tail } from './tail';

const MAX_LINES = 200;
const FRESH_MS = 20_000;
/** The protocol's limit. A longer line stays in the box, to be shortened. */
const MAX_BYTES = 2048;
/** Over the whitest view, a line's background has a luminance of 0.03. Text with this luminance has a contrast above 4.5. */
const LEAST_LUMINANCE = 0.33;

/** Mixes in as little white as it takes to read a colour on the chat's dark background. */
function readable(css: string): string {
  // A `Color` holds linear values, so mixing in white raises the luminance in proportion.
  const color = new Color(css);
  const luminance = 0.2126 * color.r + 0.7152 * color.g + 0.0722 * color.b;
  if (luminance >= LEAST_LUMINANCE) return css;
  return color.lerp(new Color('white'), (LEAST_LUMINANCE - luminance) / (1 - luminance)).getStyle();
}

export class Chat {
  private readonly lines = element('chat-lines');
  private readonly tail = new Tail(this.lines);
  /** The keys that have gone down in the box since it was opened. */
  private readonly pressed = new Set<string>();
  private readonly input = element('chat-input', HTMLInputElement);
  readonly completion = new Completion(this.input);
  private readonly history: string[] = [];
  private recalled = 0;

  constructor(private readonly send: Send) {
    if (matchMedia('(pointer: coarse)').matches) this.input.placeholder = 'Chat';
    this.input.oninput = () => this.input.setCustomValidity('');
    this.input.onfocus = () => this.pressed.clear();
    // A closed chat shows only recent lines, which are at the end.
    element('chat').addEventListener('focusout', ({ relatedTarget }) => {
      if (relatedTarget !== this.lines && relatedTarget !== this.input) this.tail.follow();
    });
    this.lines.addEventListener('keydown', ({ key }) => key === 'Escape' && this.lines.blur());
    this.input.onkeydown = (event) => {
      if (event.isComposing) return;
      if (!event.repeat) this.pressed.add(event.code);
      // A key that was already held, to walk or to open the chat, goes on repeating.
      if (!this.pressed.has(event.code)) return event.preventDefault();
      if (event.key === 'Enter') this.submit();
      else if (event.key === 'Escape') this.input.blur();
      else if (event.key === 'ArrowUp') this.recall(1);
      else if (event.key === 'ArrowDown') this.recall(-1);
      else return;
      event.preventDefault();
    };
  }

  open(start: string): void {
    this.input.value ||= start;
    this.input.focus();
  }

  add({ author, text, color, isFromServer }: ChatLine): void {
    const line = make('li', isFromServer ? 'server' : '', make('b', '', author), make('span', '', text));
    line.style.color = color ? readable(color) : '';
    this.tail.append(line, this.lines.childElementCount < MAX_LINES ? null : this.lines.firstElementChild);
    setTimeout(() => line.classList.add('old'), FRESH_MS);
  }

  private submit(): void {
    const text = wellFormed(this.input.value.trim());
    if (new TextEncoder().encode(text).length > MAX_BYTES) {
      this.input.setCustomValidity(`A line can have at most ${MAX_BYTES} bytes.`);
      this.input.reportValidity();
      return;
    }
    if (text) {
      this.send({ type: 'say', text });
      this.history.unshift(text);
      this.history.splice(MAX_LINES);
    }
    this.recalled = 0;
    this.input.value = '';
    this.input.blur();
  }

  private recall(back: number): void {
    this.recalled = Math.min(Math.max(this.recalled + back, 0), this.history.length);
    this.input.value = this.history[this.recalled - 1] ?? '';
  }
}
