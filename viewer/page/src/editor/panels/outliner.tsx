// The list of everything in the scene.
import type { JSX } from 'preact';
import { wordsOf } from '../controls/fields';
import { held, isSelected, jointNames, mode, project, rows, select } from '../store';
import type { Selection } from '../types';

function Item({ own, words, note, depth = 0 }: { own: Selection; words: string; note?: string; depth?: number }): JSX.Element {
  return (
    <button role="option" aria-selected={isSelected(own)} class={`depth-${depth}`} onClick={() => select(own)}>
      <span>{words}</span>{note && <small aria-hidden="true">{note}</small>}
    </button>
  );
}

export function Outliner(): JSX.Element {
  const { objects = {}, ropes = {}, target } = project.value;
  const joints = mode.value === 'Bones' ? jointNames.value : [];
  return (
    <div class="outliner" role="listbox" aria-label="Outliner">
      <Item own={{ kind: 'sky' }} words="Sky" />
      {target && <Item own={{ kind: 'target' }} words="Target" />}
      {Object.entries(objects).map(([name, { cloth, joint, keyed, physics }]) => (
        <Item key={name} own={{ kind: 'object', name }} words={name} note={cloth ? 'cloth' : keyed ? 'keyed' : (joint ?? (physics === 'rigid' ? 'rigid' : ''))} />
      ))}
      {Object.entries(ropes).map(([name, { kind = 'rope' }]) => <Item key={name} own={{ kind: 'rope', name }} words={name} note={kind} />)}
      <Item own={{ kind: 'character' }} words="Character" />
      {held.value && <Item own={{ kind: 'held' }} words={wordsOf(held.value.kind)} note="held" depth={1} />}
      {joints.map((name) => <Item key={name} own={{ kind: 'joint', name }} words={name} note={rows.value.some(([own]) => own === name) ? '◆' : ''} depth={1} />)}
    </div>
  );
}
