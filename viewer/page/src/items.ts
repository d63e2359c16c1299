// Keeps the widgets, lights, markers and other items that frames have brought.
import { Vector3 } from 'three';
import type { Item, ModelFile, Presentation } from 'whipcord-client';

type Kinds = Exclude<Item, string>;
type KeysOf<T> = T extends unknown ? keyof T : never;
export type Kind = KeysOf<Kinds>;
type Value<K extends Kind> = Extract<Kinds, Record<K, unknown>>[K];

export interface Shown<K extends Kind> {
  id: number;
  /** A change replaces the object. */
  value: Value<K>;
  files: ModelFile[];
  /** In the world, and not relative to the frame's origin. */
  position: Vector3;
}

export class Items {
  private readonly byKind = new Map<string, Map<number, Shown<Kind>>>();
  private readonly positions = new Map<number, Vector3>();

  update({ shown, placed, removed }: Presentation): void {
    for (const id of removed) {
      this.byKind.forEach((items) => items.delete(id));
      this.positions.delete(id);
    }
    for (const { id, item, files } of shown) {
      const [kind, value] = (typeof item === 'string' ? [item] : Object.entries(item)[0] ?? []) as [string, Value<Kind>];
      // After a reconnection, an id may stand for something else.
      this.byKind.forEach((items, other) => other !== kind && items.delete(id));
      const position = this.positions.get(id) ?? new Vector3();
      this.positions.set(id, position);
      this.byKind.set(kind, (this.byKind.get(kind) ?? new Map<number, Shown<Kind>>()).set(id, { id, value, files, position }));
    }
    for (const [id, position] of placed) this.positions.get(id)?.fromArray(position);
  }

  /** The items of one kind, in the order that they came. */
  all<K extends Kind>(kind: K): Shown<K>[] {
    return [...(this.byKind.get(kind)?.values() ?? [])] as Shown<K>[];
  }

  /** Up to `count` items of one kind, nearest first. */
  nearest<K extends Kind>(kind: K, to: Vector3, count: number): Shown<K>[] {
    return this.all(kind).sort((a, b) => a.position.distanceToSquared(to) - b.position.distanceToSquared(to)).slice(0, count);
  }
}
