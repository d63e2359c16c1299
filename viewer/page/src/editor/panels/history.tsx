// The steps that undo and redo go through.
import type { JSX } from 'preact';
import { callTool, commit } from '../changes';
import { state } from '../store';

/** Undoes or redoes until this many steps are done. */
async function goTo(done: number): Promise<void> {
  while (state.value.history.done !== done && (await commit(callTool(state.value.history.done > done ? 'undo' : 'redo'))));
}

export function History(): JSX.Element {
  const { steps, done } = state.value.history;
  const item = ({ label, by }: (typeof steps)[number], index: number): JSX.Element => (
    <button key={index} role="option" aria-selected={index === done} class={index > done ? 'undone' : ''} onClick={() => void goTo(index)}>
      <span>{label}</span>{by !== 'editor' && <small>{by}</small>}
    </button>
  );
  return <div class="list" role="listbox" aria-label="History">{[{ label: 'The start', by: 'editor' }, ...steps].map(item).reverse()}</div>;
}
