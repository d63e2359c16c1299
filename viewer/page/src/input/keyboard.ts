// The keyboard and the mouse's buttons: walking, the page's own keys, and reporting each key to the scripts.
import type { Keys } from './keys';
import type { Walking } from './walking';

/** The direction of each walking key, as [right, forward]. Keys go by their position, so every keyboard layout has the same four. */
const DIRECTIONS: Record<string, [number, number]> = {
  KeyW: [0, 1], KeyA: [-1, 0], KeyS: [0, -1], KeyD: [1, 0],
  ArrowUp: [0, 1], ArrowLeft: [-1, 0], ArrowDown: [0, -1], ArrowRight: [1, 0],
};

/** The names of the mouse's buttons, by `MouseEvent.button`: left, middle, right, back and forward. */
const BUTTONS = ['mouse1', 'mouse3', 'mouse2', 'mouse4', 'mouse5'];
const MODIFIERS: Record<string, string> = { Control: 'ctrl', Alt: 'alt' };
/** What these keys type on a US keyboard. */
const PUNCTUATION: Record<string, string> = {
  Backquote: '`', Minus: '-', Equal: '=', BracketLeft: '[', BracketRight: ']', Backslash: '\\', Semicolon: ';', Quote: "'", Comma: ',', Period: '.', Slash: '/',
};

/** Returns the key's name as `Key.bind` spells it, which goes by its position. */
function keyName({ code, key }: KeyboardEvent): string {
  if (code === 'Space') return 'space';
  return PUNCTUATION[code] ?? MODIFIERS[key] ?? (/^(?:Digit|Key)(.)$/.exec(code)?.[1] ?? key.replace(/^Arrow/, '')).toLowerCase();
}

/** Whether this is a character, such as `?`, that is no key's name. */
const isOnlyTyped = (key: string): boolean => key.length === 1 && !/[a-z0-9 ]/i.test(key) && !Object.values(PUNCTUATION).includes(key);

export class Keyboard {
  /** The keys that client scripts have bound, and those of the prompts that are shown. */
  bound: string[] = [];
  /** The page's own keys, by name. A script's binding comes first. */
  readonly shortcuts = new Map<string, () => unknown>();
  private readonly held = new Set<string>();
  private isRunning = false;

  constructor(private readonly keys: Keys, private readonly walking: Walking, view: HTMLElement) {
    // Pointer events report only the first of several buttons, and mouse events also follow a tap.
    let isMouse = false;
    view.addEventListener('pointerdown', ({ pointerType }) => (isMouse = pointerType === 'mouse'));
    view.addEventListener('mousedown', ({ button }) => isMouse && keys.set(`button ${button}`, BUTTONS[button]));
    addEventListener('mouseup', ({ button }) => keys.set(`button ${button}`));
    // The back and forward buttons would leave the page.
    view.addEventListener('mouseup', (event) => this.bound.includes(BUTTONS[event.button] ?? '') && event.preventDefault());
    addEventListener('keydown', (event) => this.down(event));
    addEventListener('keyup', (event) => {
      keys.set(event.code);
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
    if ((event.ctrlKey || event.metaKey || event.altKey) && !(event.key in MODIFIERS)) return;

    // A key of the number pad goes by what it types, unless a script has bound the key itself.
    const code = event.code.toLowerCase();
    const otherName = /^numpad\d$/.test(code) ? code : isOnlyTyped(event.key) ? event.key : '';
    const name = this.bound.includes(otherName) ? otherName : keyName(event);
    const isBound = this.bound.includes(name);
    const shortcut = isBound ? undefined : this.shortcuts.get(event.key === '/' ? '/' : name);
    if (!event.repeat) this.keys.set(event.code, name);
    // A shortcut that returns `false` has nothing to do at present.
    if (isBound || (shortcut && (event.repeat || shortcut() !== false))) event.preventDefault();
    if (event.code in DIRECTIONS) this.held.add(event.code);
    this.isRunning = event.shiftKey;
    this.steer();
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
