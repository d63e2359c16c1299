// Named saves of the scene with its animation.
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { callTool, commit } from '../changes';
import { Action, Hint } from '../controls/fields';
import { state } from '../store';

export function Saves(): JSX.Element {
  const [name, { saves }] = [useSignal(''), state.value.files];
  const replace = saves.includes(name.value);
  const save = (event: Event): void => {
    event.preventDefault();
    void commit(callTool('save', undefined, { name: name.value, replace })).then((done) => done && (name.value = ''));
  };
  const remove = (own: string): void => void (confirm(`Delete the save ${own}? This can’t be undone.`) && commit(callTool('deleteSave', undefined, { name: own })));
  return (
    <div class="saves">
      <form onSubmit={save}>
        <input aria-label="The save’s name" placeholder="A name" value={name.value} onInput={({ currentTarget }) => (name.value = currentTarget.value)} />
        <button class="primary" disabled={name.value === ''}>{replace ? 'Replace' : 'Save'}</button>
        <Hint>The project is written after every change. A save keeps a copy to come back to.</Hint>
      </form>
      {saves.map((own) => (
        <div key={own} class="save" role="group" aria-label={own}>
          <span>{own}</span>
          <Action change={() => callTool('load', `Load ${own}`, { name: own })}>Load</Action>
          <button onClick={() => remove(own)}>Delete</button>
        </div>
      ))}
    </div>
  );
}
