// Walking, the page's own keys, and those that client scripts have bound.
import type { Send } from '../source';
import type { Walking } from './walking';

/** The direction of each walking key, as [right, forward]. Keys go by their position, so every keyboard layout has the same four. */
const DIRECTIONS: Record<string, [number, number]> = {
  KeyW: [0, 1], KeyA: [-1, 0], KeyS: [0, -1], KeyD: [1, 0],
  ArrowUp: [0, 1], ArrowLeft: [-1, 0], ArrowDown: [0, -1], ArrowRight: [1, 0],
};

/** The names of the mouse's buttons, by `MouseEvent.button`: left, middle, right, back and forward. */
const BUTTONS = ['mouse1', 'mouse3', 'mouse2', 'mouse4', 'mouse5'];
const MODIFIERS: Record<string, string> = { Control: 'ctrl', Alt: 'alt' };

/** Returns the key's name as `Key.bind` spells it. */
function keyName({ code, key }: KeyboardEvent): string {
  if (code === 'Space') return 'space';
  if (code.startsWith('Digit')) return code.slice(5);
  // A letter of another alphabet is named after the Latin key in the same position.
  if (code.startsWith('Key') && !/^[ -~]$/.test(key)) return code.slice(3).toLowerCase();
  return key.replace(/^Arrow/, '').toLowerCase();
}

export class Keyboard {
  /** The keys that client scripts have bound. */
  bound: string[] = [];
  /** The page's own keys, by name. A script's binding comes first. */
  readonly shortcuts = new Map<string, () => void>();
  private readonly held = new Set<string>();
  private isRunning = false;

  constructor(private readonly send: Send, private readonly walking: Walking, view: HTMLElement) {
    view.addEventListener('pointerdown', ({ pointerType, button }) => pointerType === 'mouse' && this.press(BUTTONS[button]));
    // The back and forward buttons would leave the page.
    view.addEventListener('mouseup', (event) => this.bound.includes(BUTTONS[event.button] ?? '') && event.preventDefault());
    addEventListener('keydown', (event) => this.down(event));
    addEventListener('keyup', (event) => {
      this.held.delete(event.code);
      this.isRunning = event.shiftKey;
      this.steer();
    });
    // When the page loses the focus it gets no keyup event, so the keys are released here.
    addEventListener('blur', () => this.release());
    addEventListener('focusin', () => this.release());
    document.addEventListener('visibilitychange', () => this.release());
  }

  private down(event: KeyboardEvent): void {
    const focus = event.target instanceof Element ? event.target : null;
    const isForControl = focus?.matches('#chat-input, #join *, select') || (focus?.matches('button, summary, [type=checkbox]') && ['Enter', ' '].includes(event.key));
    if (isForControl) return;
    if (!event.repeat) this.press(MODIFIERS[event.key]);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // A key of the number pad goes by what it types, unless a script has bound the key itself.
    const code = event.code.toLowerCase();
    const name = /^numpad\d$/.test(code) && this.bound.includes(code) ? code : keyName(event);
    const action = this.bound.includes(name) ? () => this.press(name) : this.shortcuts.get(event.key === '/' ? '/' : name);
    if (action) event.preventDefault();
    if (!event.repeat) action?.();
    if (event.code in DIRECTIONS) this.held.add(event.code);
    this.isRunning = event.shiftKey;
    this.steer();
  }

  /** Tells the scripts of a press, if they have bound that key. */
  private press(key: string | undefined): void {
    if (key !== undefined && this.bound.includes(key)) this.send({ type: 'press', key });
  }

  private release(): void {
    this.held.clear();
    this.steer();
  }

  private steer(): void {
    const sum = (axis: 0 | 1): number => Math.sign([...this.held].reduce((total, code) => total + (DIRECTIONS[code]?.[axis] ?? 0), 0));
    this.walking.set('keyboard', { right: sum(0), forward: sum(1), run: this.isRunning && this.held.size > 0 });
  }
}
