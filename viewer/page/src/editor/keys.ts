// Moves, copies and deletes the keys that are selected in the timeline, and copies poses.
import { signal } from '@preact/signals';
import { callTool, changeAnimation, changeKey, changeLash, commit, keyTime } from './changes';
import { animation, lashSettings, round, rows, selectedKeys, shownKey } from './store';
import type { Change, Key, KeyPart, LashShape, TimedEvent } from './types';

/** The row of a keyed lash's shapes. They are among the lash's settings, and not in the animation. */
export const SHAPES = 'lash shapes';

/** Pastes the keys that were copied, with the first at this time. */
let pasteKeys: ((at: number) => Change) | null = null;
export const copiedPose = signal<Key | null>(null);

export const isAt = (time: number, other: number): boolean => Math.abs(time - other) < 5e-4;
export const isSameKey = (a: KeyPart, b: KeyPart): boolean => isAt(a.time, b.time) && a.part === b.part;

export function lashShapes(): LashShape[] {
  const keys = lashSettings.value?.mode === 'keyed' ? lashSettings.value.keys : undefined;
  return typeof keys === 'object' ? (Array.isArray(keys) ? keys : keys.keys) : [];
}

/** Keeps the shapes that `keeps` accepts, and adds these in place of any at their times. */
export function changeShapes(label: string, added: LashShape[], keeps: (shape: LashShape) => boolean = () => true): Change {
  const kept = lashShapes().filter((shape) => keeps(shape) && !added.some(({ time }) => isAt(time, shape.time)));
  const old = lashSettings.value?.keys;
  const options = typeof old === 'object' && !Array.isArray(old) ? old : {};
  return changeLash(label, { keys: { ...options, keys: [...kept, ...added].sort((a, b) => a.time - b.time) } });
}

/** The times of a row's diamonds. */
export function timesOf(part?: string): number[] {
  const timed = part === undefined ? animation.value?.keys : part === 'events' ? animation.value?.events : part === SHAPES ? lashShapes() : undefined;
  return timed ? [...new Set(timed.map(({ time }) => time))] : (rows.value.find(([name]) => name === part)?.[1] ?? []);
}

/** The selected keys, without any that another change has taken away. */
export const chosenKeys = (): KeyPart[] => selectedKeys.value.filter(({ time, part }) => timesOf(part).some((own) => isAt(own, time)));

const isAmong = (keys: KeyPart[]) => (own: { time: number }): boolean => keys.some(({ time }) => isAt(time, own.time));
const atRest = (): Key['pose'] => Object.fromEntries(Object.keys(shownKey.value.pose).map((joint) => [joint, [0, 0, 0]]));

export function moveKeys(keys: KeyPart[], by: number, copy: boolean): void {
  const label = copy ? 'Copy keys' : 'Move keys';
  if (keys.length === 0 || by === 0) return;
  const moved = lashShapes().filter(isAmong(keys)).map((shape) => ({ ...shape, time: round(shape.time + by, 4) }));
  const change = keys[0]?.part === SHAPES ? changeShapes(label, moved, (shape) => copy || !isAmong(keys)(shape)) : callTool('moveKeys', label, { keys, by, copy });
  selectedKeys.value = keys.map((key) => ({ ...key, time: round(key.time + by, 4) }));
  void commit(change);
}

export function deleteKeys(): void {
  const keys = chosenKeys();
  if (keys.length > 0) void commit(keys[0]?.part === SHAPES ? changeShapes('Delete keys', [], (shape) => !isAmong(keys)(shape)) : callTool('deleteKeys', 'Delete keys', { keys }));
  selectedKeys.value = [];
}

/** Puts a copy of the selected keys just after them. */
export function duplicateKeys(): void {
  const times = chosenKeys().map(({ time }) => time);
  moveKeys(chosenKeys(), round(Math.max(...times) - Math.min(...times) + 0.1, 4), true);
}

export const insertKey = (): void => void commit(changeKey('Add a key', {}));

export function copyPose(): void {
  [copiedPose.value, pasteKeys] = [shownKey.value, null];
}

/** A joint that the copy doesn't turn goes back to rest. */
export function pastePose(copied = copiedPose.value, label = 'Paste the pose'): void {
  if (copied) void commit(changeKey(label, { pose: { ...atRest(), ...copied.pose }, lift: copied.lift ?? null }));
}

/** Returns the patch that sets one row's part of a key, or all of it. */
function partOf(key: Key, part?: string): object {
  if (part === undefined) return { lift: null, ...key, pose: { ...atRest(), ...key.pose } };
  return part === 'lift' || part === 'lash' || part === 'prop' || part === 'mesh' ? { [part]: key[part] ?? null } : { pose: { [part]: key.pose[part] ?? [0, 0, 0] } };
}

/** Copies the selected keys, or else the pose. The copy outlasts any change of the keys themselves. */
export function copy(): void {
  const [chosen, from, shapes] = [chosenKeys(), animation.value, lashShapes()];
  if (chosen.length === 0 || !from) return copyPose();
  const first = Math.min(...chosen.map(({ time }) => time));
  const isEvent = ({ part }: KeyPart): boolean => part === 'events';
  pasteKeys = (at) => {
    const moved = <T extends { time: number }>(own: T): T => ({ ...own, time: round(own.time - first + at, 4) });
    if (chosen[0]?.part === SHAPES) return changeShapes('Paste keys', shapes.filter(isAmong(chosen)).map(moved));
    const keys = chosen.filter((own) => !isEvent(own)).flatMap((own) => from.keys.filter(isAmong([own])).map((key) => moved({ ...partOf(key, own.part), time: key.time })));
    const events: TimedEvent[] = (from.events ?? []).filter(isAmong(chosen.filter(isEvent))).map(moved);
    return changeAnimation('Paste keys', { keys: keys.length > 0 ? keys : undefined, events: events.length > 0 ? [...(animation.value?.events ?? []), ...events] : undefined });
  };
}

export const paste = (): void => (pasteKeys ? void commit(pasteKeys(keyTime())) : pastePose());
