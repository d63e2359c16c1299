// The keyboard. The keys are Blender's where Blender has one.
import { redo, undo } from './changes';
import { copy, deleteKeys, duplicateKeys, insertKey, paste } from './keys';
import { jumpToKey, seek, step, togglePlay } from './playback';
import { MODES, browsedClip, isExporting, length, refusal, select, selectedKeys, setMode, tool } from './store';
import { deleteSelection, duplicate } from './things';
import type { Viewport } from './view/viewport';

const remove = (): void => (selectedKeys.value.length > 0 ? deleteKeys() : deleteSelection());
/** A clip hides the animation, which must not change unseen. */
const unlessBrowsing = (action: () => void) => (): void => void (browsedClip.value ?? action());

export function watchKeys(viewport: Viewport): void {
  const actions = new Map<string, () => void>([
    ...MODES.map((mode, index) => [`Digit${index + 1}`, () => setMode(mode)] as const),
    ['Numpad1', () => viewport.camera.look('front')],
    ['Numpad3', () => viewport.camera.look('side')],
    ['Numpad7', () => viewport.camera.look('top')],
    ['f', () => viewport.frameSelection()],
    ['g', () => (tool.value = 'translate')],
    ['r', () => (tool.value = 'rotate')],
    ['s', () => (tool.value = 'scale')],
    ['i', unlessBrowsing(insertKey)],
    ['x', unlessBrowsing(remove)],
    ['delete', unlessBrowsing(remove)],
    ['shift+d', unlessBrowsing(() => (selectedKeys.value.length > 0 ? duplicateKeys() : duplicate()))],
    ['escape', () => viewport.cancelDrag() || select(null)],
    [' ', togglePlay],
    ['arrowleft', () => step(-1)],
    ['arrowright', () => step(1)],
    ['arrowdown', () => jumpToKey(-1)],
    ['arrowup', () => jumpToKey(1)],
    ['shift+arrowleft', () => seek(0)],
    ['shift+arrowright', () => seek(length.value)],
    ['ctrl+z', undo],
    ['ctrl+shift+z', redo],
    ['ctrl+y', redo],
    ['ctrl+c', unlessBrowsing(copy)],
    ['ctrl+v', unlessBrowsing(paste)],
  ]);
  addEventListener('keydown', (event) => {
    const { target, ctrlKey, metaKey, shiftKey, altKey, key, code } = event;
    const isChoosing = target instanceof HTMLSelectElement && !ctrlKey && !metaKey;
    // A button that was reached with Tab keeps the space bar.
    const isPressing = key === ' ' && target instanceof HTMLElement && target.matches(':is(button, input):focus-visible');
    const name = `${ctrlKey || metaKey ? 'ctrl+' : ''}${shiftKey ? 'shift+' : ''}${key.toLowerCase()}`;
    // A number box with nothing typed in it has nothing of its own to undo.
    const undoesStep = /^ctrl\+(shift\+)?[zy]$/.test(name) && target instanceof HTMLElement && target.matches('[data-typed=false]');
    const isTyping = target instanceof HTMLElement && target.matches('input:not([type=checkbox], [type=range], [type=color]), textarea') && !undoesStep;
    const isCopyingText = name === 'ctrl+c' && getSelection()?.isCollapsed === false;
    if (isTyping || isChoosing || isPressing || isCopyingText || altKey || viewport.camera.isFlying || isExporting.value || refusal.value) return;
    const action = (ctrlKey || metaKey ? undefined : actions.get(code)) ?? actions.get(name);
    if (!action || (viewport.isDragging && name !== 'escape')) return;
    event.preventDefault();
    action();
  });
  // What is being typed takes effect before a click can move the playhead or the selection.
  addEventListener('pointerdown', ({ target }) => document.activeElement !== target && document.activeElement instanceof HTMLElement && document.activeElement.blur(), true);
  // What was clicked gives the keyboard back, so that the next key is a shortcut.
  addEventListener('click', ({ target, detail }) => detail > 0 && target instanceof Element && target.closest<HTMLElement>('button, [type=checkbox]')?.blur());
}
