// Moves, copies and deletes the keys that are selected in the timeline, and copies poses.
import { signal } from '@preact/signals';
import { callTool, changeKey, changeLash, commit, keyTime } from './changes';
import { pause } from './playback';
import { lashSettings, round, selectedKeys, shownKey } from './store';
import type { Change, Key, KeyPart, LashShape } from './types';

/** The row of a keyed lash's shapes. They are among the lash's settings, and not in the animation. */
export const SHAPES = 'lash shapes';

const copiedKeys = signal<KeyPart[]>([]);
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

const isAmong = (keys: KeyPart[]) => (shape: LashShape): boolean => keys.some(({ time }) => isAt(time, shape.time));

export function moveKeys(keys: KeyPart[], by: number, copy: boolean): void {
  const label = copy ? 'Copy keys' : 'Move keys';
  if (keys.length === 0 || by === 0) return;
  const moved = lashShapes().filter(isAmong(keys)).map((shape) => ({ ...shape, time: round(shape.time + by, 4) }));
  const change = keys[0]?.part === SHAPES ? changeShapes(label, moved, (shape) => copy || !isAmong(keys)(shape)) : callTool('moveKeys', label, { keys, by, copy });
  selectedKeys.value = keys.map((key) => ({ ...key, time: round(key.time + by, 4) }));
  void commit(change);
}

export function deleteKeys(): void {
  const keys = selectedKeys.value;
  void commit(keys[0]?.part === SHAPES ? changeShapes('Delete keys', [], (shape) => !isAmong(keys)(shape)) : callTool('deleteKeys', 'Delete keys', { keys }));
  selectedKeys.value = [];
}

export function insertKey(): void {
  pause();
  void commit(changeKey('Add a key', {}));
}

export function copyPose(): void {
  [copiedPose.value, copiedKeys.value] = [shownKey.value, []];
}

/** A joint that the copy doesn't turn goes back to rest. */
export function pastePose(copied = copiedPose.value, label = 'Paste the pose'): void {
  if (!copied) return;
  pause();
  const atRest = Object.fromEntries(Object.keys(shownKey.value.pose).map((joint) => [joint, [0, 0, 0]]));
  void commit(changeKey(label, { pose: { ...atRest, ...copied.pose }, lift: copied.lift ?? null }));
}

/** Copies the selected keys, or else the pose. */
export function copy(): void {
  if (selectedKeys.value.length > 0) copiedKeys.value = selectedKeys.value;
  else copyPose();
}

export function paste(): void {
  const keys = copiedKeys.value;
  if (keys.length > 0) moveKeys(keys, round(keyTime() - Math.min(...keys.map(({ time }) => time)), 4), true);
  else pastePose();
}
