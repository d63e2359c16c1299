// Chat and commands.
import type { ChatLine } from '../frame';
import type { Send } from '../socket';
import { appendTo, element, make } from './dom';

const MAX_LINES = 200;
const FRESH_MS = 20_000;
/** The protocol's limit. A longer line stays in the box, to be shortened. */
const MAX_BYTES = 1024;

export class Chat {
  private readonly input = element('chat-input', HTMLInputElement);
  private readonly history: string[] = [];
  private recalled = 0;

  constructor(private readonly send: Send) {
    this.input.oninput = () => this.input.setCustomValidity('');
    this.input.onkeydown = (event) => {
      if (event.isComposing) return;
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

  add({ author, text, color }: ChatLine): void {
    const line = make('li', '', make('b', '', author), make('span', '', text));
    line.style.color = color ?? '';
    appendTo(element('chat-lines'), line, MAX_LINES);
    setTimeout(() => line.classList.add('old'), FRESH_MS);
  }

  private submit(): void {
    const text = this.input.value.trim().replace(/\p{Surrogate}/gu, '\uFFFD');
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
