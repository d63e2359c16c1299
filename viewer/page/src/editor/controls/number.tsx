// A number that can be typed, stepped with the arrow keys or its buttons, or dragged sideways.
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { commit, draft } from '../changes';
import { showError } from '../host';
import { round } from '../store';
import type { Change, Limits } from '../types';
import { CLICK_PIXELS } from '../view/gizmo';

/** Dragging this far changes the number by one step. */
const PIXELS_A_STEP = 4;

export interface NumberProps {
  label: string;
  value: number | undefined;
  step: number;
  limits?: Limits;
  /** What shows while it has no value. */
  placeholder?: string;
  /** A number of the project gives the change that a value makes. One of the page's own takes the value, and gives nothing. */
  change: (value: number) => Change | void;
  /** Is called when the user empties the box. */
  clear?: () => Change;
}

export function NumberBox({ label, value, step, limits, placeholder, change, clear }: NumberProps): JSX.Element {
  const typed = useSignal<string | null>(null);
  const dragged = useSignal<number | null>(null);
  const fit = (wanted: number): number => round(Math.min(Math.max(wanted, limits?.min ?? -Infinity), limits?.max ?? Infinity), limits?.whole ? 0 : 4);
  const make = (made: Change | void): void => void (made && commit(made));
  const stepBy = (steps: number): void => {
    typed.value = null;
    make(change(fit((value ?? 0) + steps * step)));
  };

  const finishTyping = (): void => {
    const text = typed.value?.trim().replace(',', '.');
    typed.value = null;
    if (text === undefined || (text !== '' && Number(text) === value)) return;
    if (text === '') make(clear?.());
    // A typed number is passed on as it is, so that one out of range gets the tool's own message.
    else if (Number.isFinite(Number(text))) make(change(Number(text)));
    else showError(`${label} must be a number, got '${text}'`);
  };

  const grab = (down: PointerEvent & { currentTarget: HTMLInputElement }): void => {
    const box = down.currentTarget;
    if (down.button !== 0 || document.activeElement === box) return;
    down.preventDefault();
    box.setPointerCapture(down.pointerId);
    box.onpointermove = ({ x, shiftKey }) => {
      if (dragged.value === null && Math.abs(x - down.x) < CLICK_PIXELS) return;
      dragged.value = fit((value ?? 0) + (Math.round((x - down.x) / PIXELS_A_STEP) * step) / (shiftKey ? 10 : 1));
      const made = change(dragged.value);
      if (made) draft(made);
    };
    const end = (): void => {
      box.onpointermove = box.onlostpointercapture = dragged.value = null;
      removeEventListener('keydown', onKey, true);
    };
    // No shortcut runs during the drag, since one could take this box away.
    const onKey = (event: KeyboardEvent): void => {
      event.stopPropagation();
      if (event.key !== 'Escape') return;
      end();
      if (value !== undefined) change(value);
      draft(null);
    };
    addEventListener('keydown', onKey, true);
    box.onlostpointercapture = () => {
      if (dragged.value === null) box.select();
      else make(change(dragged.value));
      if (dragged.value === null) box.focus();
      end();
    };
  };

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (way) stepBy(way);
    if (event.key === 'Escape') typed.value = null;
    if (event.key === 'Enter' || event.key === 'Escape') event.currentTarget.blur();
    else if (!way) return;
    event.preventDefault();
    event.stopPropagation();
  };

  const shown = dragged.value ?? value;
  return (
    <span class="number">
      <button tabIndex={-1} aria-hidden="true" onClick={() => stepBy(-1)}>‹</button>
      <input
        aria-label={label}
        inputMode="decimal"
        data-typed={String(typed.value !== null)}
        placeholder={placeholder}
        value={typed.value ?? (shown === undefined ? '' : String(round(shown)))}
        onInput={({ currentTarget }) => (typed.value = currentTarget.value)}
        onBlur={finishTyping}
        onKeyDown={onKeyDown}
        onPointerDown={grab}
      />
      <button tabIndex={-1} aria-hidden="true" onClick={() => stepBy(1)}>›</button>
    </span>
  );
}
