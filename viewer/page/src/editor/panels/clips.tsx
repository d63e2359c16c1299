// Lists a model's clips, plays them, and imports one to keys.
import { effect, signal } from '@preact/signals';
import type { JSX } from 'preact';
import { callTool, changeScene, commit } from '../changes';
import { Action, Buttons, ChoiceField, Hint, Row, Section } from '../controls/fields';
import { browse } from '../files';
import { seek } from '../playback';
import { browsedClip, fileName, filesOf, isAnimalClip, library, project } from '../store';
import type { Change, Clip } from '../types';
import { CharacterModel } from './props';

const ROLES = ['idle', 'walk', 'run'] as const;
const search = signal('');
// Words that were meant for one model's clips would hide another's.
effect(() => void (library.value, (search.value = '')));

function play(clip: Clip): void {
  browsedClip.value = clip;
  seek(0, true);
}

async function importClip({ model, name }: Clip): Promise<void> {
  if (!(await commit(callTool('import', `Import ${name}`, { model, clip: name })))) return;
  browsedClip.value = null;
  seek(0);
}

function useAs(role: (typeof ROLES)[number], { model, name }: Clip): Change {
  const character = project.value.character ?? {};
  // A base has the clips of one file, so those that were chosen from another can't stay.
  const others = (character.base ?? character.model) === model ? {} : { idle: null, walk: null, run: null };
  const body = isAnimalClip.value ? { model, wears: null } : { model: character.model ?? model };
  return changeScene(`Use ${name} as the ${role}`, { character: { ...others, ...body, base: model, [role]: name } });
}

export function Clips(): JSX.Element {
  const models = filesOf('model').filter(({ clips }) => clips.length > 0);
  const file = models.find(({ path }) => path === library.value) ?? models[0];
  if (!file) return <Section title="Clips"><Hint>Drop a glTF or FBX file on the page to browse its clips.</Hint></Section>;
  const words = search.value.toLowerCase().split(/\s+/);
  const found = file.clips.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
  const [clip, character] = [browsedClip.value, project.value.character];
  return (
    <Section title="Clips">
      <ChoiceField label="From" value={file.path} options={models.map(({ path }) => [path, fileName(path)] as const)} change={browse} />
      <CharacterModel label="Play on" />
      <input type="search" aria-label="Search the clips" placeholder={`Search ${file.clips.length} clips`} value={search.value} onInput={({ currentTarget }) => (search.value = currentTarget.value)} />
      <div class="list" role="listbox" aria-label="Clips">
        {found.map((name) => <button key={name} role="option" aria-selected={clip?.model === file.path && clip.name === name} onClick={() => play({ model: file.path, name })}>{name}</button>)}
      </div>
      {clip && isAnimalClip.value && <Hint>This model is not recognised as a humanoid, so its clips play only on itself.</Hint>}
      {clip && !isAnimalClip.value && <Buttons><button class="primary" onClick={() => void importClip(clip)}>Import to keys</button></Buttons>}
      {clip && <Buttons>{ROLES.map((role) => <Action key={role} change={() => useAs(role, clip)}>As {role}</Action>)}</Buttons>}
      {ROLES.map((role) => character?.[role] && (
        <Row key={role} label={`The ${role}`}><span class="value">{character[role]}</span><Action change={() => changeScene(`Clear the ${role}`, { character: { [role]: null } })}>Clear</Action></Row>
      ))}
    </Section>
  );
}
