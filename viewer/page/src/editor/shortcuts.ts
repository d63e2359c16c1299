// The keyboard. The keys are Blender's where Blender has one.
import { redo, undo } from './changes';
import { copy, deleteKeys, insertKey, paste } from './keys';
import { jumpToKey, seek, step, togglePlay } from './playback';
import { MODES, isExporting, length, refusal, select, selectedKeys, setMode, tool } from './store';
import { deleteSelection, duplicate } from './things';
import type { Viewport } from './view/viewport';

const remove = (): void => (selectedKeys.value.length > 0 ? deleteKeys() : deleteSelection());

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
    ['i', insertKey],
    ['x', remove],
    ['delete', remove],
    ['shift+d', duplicate],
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
    ['ctrl+c', copy],
    ['ctrl+v', paste],
  ]);
  addEventListener('keydown', (event) => {
    const { target, ctrlKey, metaKey, shiftKey, altKey, key, code } = event;
    const isTyping = target instanceof HTMLElement && target.matches('input:not([type=checkbox], [type=range], [type=color]), textarea');
    const isChoosing = target instanceof HTMLSelectElement && !ctrlKey && !metaKey;
    // A button that was reached with Tab keeps the space bar.
    const isPressing = key === ' ' && target instanceof HTMLElement && target.matches(':is(button, input):focus-visible');
    const name = `${ctrlKey || metaKey ? 'ctrl+' : ''}${shiftKey ? 'shift+' : ''}${key.toLowerCase()}`;
    const isCopyingText = name === 'ctrl+c' && getSelection()?.isCollapsed === false;
    if (isTyping || isChoosing || isPressing || isCopyingText || altKey || viewport.camera.isFlying || isExporting.value || refusal.value) return;
    const action = (ctrlKey || metaKey ? undefined : actions.get(code)) ?? actions.get(name);
    if (!action || (viewport.isDragging && name !== 'escape')) return;
    event.preventDefault();
    action();
  });
  // What was clicked gives the keyboard back, so that the next key is a shortcut.
  addEventListener('click', ({ target, detail }) => detail > 0 && target instanceof Element && target.closest<HTMLElement>('button, [type=checkbox]')?.blur());
}
