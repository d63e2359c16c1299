// Adds, renames, copies and deletes the things in the scene.
import type { Triple } from 'whipcord-client';
import { changeHeld, changeScene, commit } from './changes';
import { TARGET_PLACE, held, project, round, select, selectedObject, selectedRope, selection, stemOf } from './store';
import type { Held, RopeEnd, SceneObject, SceneRope } from './types';

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function freeName(list: 'objects' | 'ropes', wanted: string): string {
  const stem = [...wanted.replace(/ \d+$/, '')].slice(0, 15).join('').trim() || 'Model';
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem} ${number}`;
    if (!Object.hasOwn(project.value[list] ?? {}, name)) return name;
  }
}

/** New things stand in rows across the first view, where they don't hide the character. */
function freePlace(height: number): Triple {
  const count = Object.keys(project.value.objects ?? {}).length + Object.keys(project.value.ropes ?? {}).length;
  const [across, back] = [[1.5, -1.3, 2.9, -2.7][count % 4] ?? 0, 0.5 + 1.5 * Math.floor(count / 4)];
  return [round(-across - back), round(across - back), height];
}

export function hold(kind: Held['kind']): void {
  if (held.value?.kind !== kind) void commit(changeHeld(`Add a ${kind}`, { kind, segments: null, length: null }));
  select({ kind: 'held' });
}

export function addObject(wanted: string, object: SceneObject): void {
  const name = freeName('objects', wanted);
  void commit(changeScene(`Add ${name}`, { objects: { [name]: object } }));
  select({ kind: 'object', name });
}

export const addShape = (shape: string): void => addObject(capital(shape), { model: `shape:${shape}`, position: freePlace(0) });
export const addFlag = (): void => addObject('Flag', { model: 'shape:sheet', position: freePlace(1.4), scale: [1.4, 1, 0.9], color: '#c0392b', cloth: { pin: 'left' } });
/** A model starts out not solid, because one that is compressed or flat can't be. */
export const addModel = (model: string): void => addObject(stemOf(model), { model, position: freePlace(0), physics: 'none' });

function addRopeAs(wanted: string, rope: SceneRope): void {
  const name = freeName('ropes', wanted);
  void commit(changeScene(`Add ${name}`, { ropes: { [name]: rope } }));
  select({ kind: 'rope', name });
}

export const addRope = (kind: 'rope' | 'chain'): void => addRopeAs(capital(kind), { kind, length: 1.5, from: freePlace(2.2) });

export function addTarget(): void {
  void commit(changeScene('Add a target', { target: { position: project.value.target?.position ?? TARGET_PLACE } }));
  select({ kind: 'target' });
}

/** Returns the patch of the ropes that are tied to an object, with each such end changed. */
function retied(object: string, change: (end: 'from' | 'to') => RopeEnd | null): object {
  const ropes = Object.entries(project.value.ropes ?? {}).map(([name, rope]) => {
    const ends = (['from', 'to'] as const).filter((end) => rope[end] && !Array.isArray(rope[end]) && rope[end].object === object);
    return [name, Object.fromEntries(ends.map((end) => [end, change(end)]))] as const;
  });
  const tied = ropes.filter(([, ends]) => Object.keys(ends).length > 0);
  return tied.length > 0 ? { ropes: Object.fromEntries(tied) } : {};
}

/** Returns the patch of the ropes that lets go of an object. A first end stays pinned where the object stood. */
export const untied = (name: string, object: SceneObject): object => retied(name, (end) => (end === 'from' ? (object.position ?? [0, 0, 0]) : null));

export function rename(to: string): void {
  const [name, thing] = selectedObject.value ?? selectedRope.value ?? [];
  if (name === undefined || to.trim() === '' || to === name) return;
  const [kind, list] = selectedObject.value ? (['object', 'objects'] as const) : (['rope', 'ropes'] as const);
  const next = Object.hasOwn(project.value[list] ?? {}, to) ? freeName(list, to) : to;
  const ropes = kind === 'object' ? retied(name, () => ({ object: next })) : {};
  void commit(changeScene(`Rename ${name}`, { [list]: { [name]: null, [next]: thing }, ...ropes })).then((done) => done || select({ kind, name }));
  select({ kind, name: next });
}

export function duplicate(): void {
  const aside = ([x, y, z]: Triple = [0, 0, 0]): Triple => [round(x + 0.5), y, z];
  if (selectedObject.value) addObject(selectedObject.value[0], { ...selectedObject.value[1], position: aside(selectedObject.value[1].position), keyed: undefined });
  else if (selectedRope.value) {
    const [name, rope] = selectedRope.value;
    addRopeAs(name, { ...rope, from: Array.isArray(rope.from) ? aside(rope.from) : rope.from });
  }
}

export function deleteSelection(): void {
  const own = selection.value;
  if (selectedObject.value) {
    const [name, object] = selectedObject.value;
    void commit(changeScene(`Delete ${name}`, { objects: { [name]: null }, ...untied(name, object) }));
  } else if (own?.kind === 'rope') void commit(changeScene(`Delete ${own.name}`, { ropes: { [own.name]: null } }));
  else if (own?.kind === 'held') void commit(changeHeld('Empty the hand', null));
  else if (own?.kind === 'target') void commit(changeScene('Delete the target', { target: null }));
  else return;
  select(null);
}
