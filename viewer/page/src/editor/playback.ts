// Moves the playhead.
import { batch, signal } from '@preact/signals';
import { preview } from './preview';
import { animation, isPlaying, round, speed, time } from './store';

/** In seconds. */
const STEP = 0.02;
/** Counts the seeks, so that the view knows when to draw. */
export const seeks = signal(0);

export function seek(to: number, plays = false): void {
  const at = round(Math.max(to, 0), 4);
  preview.seek(at, plays ? speed.peek() : 0);
  batch(() => ([time.value, isPlaying.value, seeks.value] = [at, plays, seeks.peek() + 1]));
}

export const togglePlay = (): void => seek(isPlaying.peek() ? round(time.peek(), 2) : time.peek(), !isPlaying.peek());
export const step = (way: number): void => seek(round(time.peek() + way * STEP, 2));

/** Stops at the playhead, since a change is made at one time. */
export function pause(): void {
  if (isPlaying.peek()) togglePlay();
}

export function jumpToKey(way: number): void {
  const times = animation.peek()?.keys.map((key) => key.time) ?? [];
  const next = (way > 0 ? times : times.reverse()).find((own) => (own - time.peek()) * way > 1e-3);
  if (next !== undefined) seek(next);
}
