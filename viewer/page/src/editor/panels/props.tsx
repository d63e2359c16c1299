// The Props mode: adding things, and saying what and where each is.
import type { JSX } from 'preact';
import type { Triple } from 'whipcord-client';
import { changeHeld, changeKey, changeObject, changeRope, changeScene } from '../changes';
import { Action, Buttons, ChoiceField, FileField, Hint, NumberField, Row, Section, TextField, Toggle, VectorField, wordsOf } from '../controls/fields';
import { TARGET_PLACE, fileName, held, jointNames, project, selectedObject, selectedRope, selection, setup, shownHeld, shownKey } from '../store';
import { addFlag, addModel, addRope, addShape, addTarget, deleteSelection, duplicate, hold, rename, untied } from '../things';
import type { Held, SceneObject, SceneRope } from '../types';

const ZERO: Triple = [0, 0, 0];
const KINDS = ['whip', 'rope', 'chain'] as const;
const joints = (): (readonly [string, string])[] => jointNames.value.map((name) => [`joint:${name}`, name] as const);

function Add(): JSX.Element {
  const button = (words: string, add: () => void, label = words): JSX.Element => <button key={words} aria-label={label} onClick={add}>{words}</button>;
  return (
    <Section title="Add">
      <Row label="In the hand">{KINDS.map((kind) => button(wordsOf(kind), () => hold(kind), `Add a held ${kind}`))}</Row>
      <Row label="Pinned">
        {(['rope', 'chain'] as const).map((kind) => button(wordsOf(kind), () => addRope(kind), `Add a pinned ${kind}`))}
        {button('Flag', addFlag, 'Add a flag')}
      </Row>
      <Buttons>
        {['box', 'sphere', 'cylinder', 'ramp'].map((shape) => button(wordsOf(shape), () => addShape(shape), `Add a ${shape}`))}
        {button('Target', addTarget, 'Add a target')}
      </Buttons>
      <FileField label="Add a model" kind="model" none="Choose, or drop a file" change={(path) => void (path && addModel(path))} />
    </Section>
  );
}

function Remove({ copies = false }: { copies?: boolean }): JSX.Element {
  return <Buttons>{copies && <button title="Shift+D" onClick={duplicate}>Duplicate</button>}<button title="X" onClick={deleteSelection}>Delete</button></Buttons>;
}

function HeldFields({ own }: { own: Held }): JSX.Element {
  const { ranges, grip } = setup.value;
  const change = (patch: object): ReturnType<typeof changeHeld> => changeHeld(`Change the ${own.kind}`, patch);
  return (
    <Section title={wordsOf(own.kind)}>
      <ChoiceField label="Hand" value={own.hand ?? 'RightHand'} options={[['RightHand', 'Right'], ['LeftHand', 'Left']]} change={(hand) => change({ hand })} />
      <NumberField label="Length" step={0.05} limits={ranges.heldLength} value={own.length ?? shownHeld.value?.length} change={(length) => change({ length })} />
      <NumberField label="Segments" step={1} limits={ranges.segments} value={own.segments ?? shownHeld.value?.segments} change={(segments) => change({ segments })} />
      {own.kind === 'whip' && Object.entries(grip).map(([name, limits]) => (
        <NumberField key={name} label={`Grip ${name}`} step={1} limits={limits} value={own.grip?.[name] ?? limits.usual} change={(value) => change({ grip: { [name]: value } })} />
      ))}
      <Remove />
    </Section>
  );
}

/** A keyed object's place is that of the mesh key at the playhead. */
export function Placement({ name, object }: { name: string; object: SceneObject }): JSX.Element {
  const mesh = (object.keyed && shownKey.value.mesh) || { at: object.position ?? ZERO, turn: object.rotation ?? ZERO };
  return (
    <>
      <VectorField label="Position" step={0.02} value={mesh.at} change={(at) => (object.keyed ? changeKey(`Move ${name}`, { mesh: { ...mesh, at } }) : changeObject(name, 'Move', { position: at }))} />
      <VectorField label="Rotation" step={1} value={mesh.turn} change={(turn) => (object.keyed ? changeKey(`Rotate ${name}`, { mesh: { ...mesh, turn } }) : changeObject(name, 'Rotate', { rotation: turn }))} />
    </>
  );
}

function ObjectFields({ name, object }: { name: string; object: SceneObject }): JSX.Element {
  const anchor = (chosen: string): object => {
    const joint = chosen.startsWith('joint:') ? chosen.slice('joint:'.length) : null;
    // Its position means something else in a joint's frame, so it starts from the joint itself.
    return { joint, keyed: chosen === 'keys' || null, position: joint ? ZERO : object.joint ? [1, 1, 0] : undefined };
  };
  return (
    <Section title={object.model.startsWith('shape:') ? 'Shape' : fileName(object.model)}>
      <TextField label="Name" value={name} change={rename} />
      <ChoiceField
        label="Held by"
        value={object.joint ? `joint:${object.joint}` : object.keyed ? 'keys' : ''}
        options={[['', 'Nothing'], ['keys', 'The mesh keys'], ...joints()]}
        change={(chosen) => changeScene(`Attach ${name}`, { objects: { [name]: anchor(chosen) }, ...(chosen ? untied(name, object) : {}) })}
      />
      <Placement name={name} object={object} />
      <VectorField label="Scale" step={0.02} limits={setup.value.ranges.scale} value={object.scale ?? [1, 1, 1]} change={(scale) => changeObject(name, 'Scale', { scale })} />
      <Remove copies />
    </Section>
  );
}

function EndFields({ name, rope, end }: { name: string; rope: SceneRope; end: 'from' | 'to' }): JSX.Element {
  const [own, label] = [rope[end], end === 'from' ? 'First end' : 'Second end'];
  const tie = (patch: object | null): ReturnType<typeof changeRope> => changeRope(name, 'Tie', { [end]: patch });
  const objects = Object.entries(project.value.objects ?? {}).filter(([, { joint, keyed }]) => !joint && !keyed);
  const choose = (chosen: string): object | null => {
    const [x, y, z] = Array.isArray(rope.from) ? rope.from : [0, 1, 2];
    if (chosen === 'point') return [x + (end === 'to' ? 0.7 * rope.length : 0), y, z];
    const rest = chosen.slice(chosen.indexOf(':') + 1);
    return chosen === '' ? null : { joint: null, object: null, offset: null, [chosen.startsWith('joint:') ? 'joint' : 'object']: rest };
  };
  return (
    <>
      <ChoiceField
        label={label}
        value={!own ? '' : Array.isArray(own) ? 'point' : own.joint ? `joint:${own.joint}` : `object:${own.object}`}
        options={[...(end === 'to' ? [['', 'Free'] as const] : []), ['point', 'Pinned to a point'], ...objects.map(([own]) => [`object:${own}`, own] as const), ...joints()]}
        change={(chosen) => tie(choose(chosen))}
      />
      {Array.isArray(own) && <VectorField label={`${label} at`} step={0.02} value={own} change={tie} />}
      {own && !Array.isArray(own) && own.object && <VectorField label={`${label} offset`} step={0.02} value={own.offset ?? ZERO} change={(offset) => tie({ offset })} />}
    </>
  );
}

function RopeFields({ name, rope }: { name: string; rope: SceneRope }): JSX.Element {
  const { ranges } = setup.value;
  return (
    <Section title={wordsOf(rope.kind ?? 'rope')}>
      <TextField label="Name" value={name} change={rename} />
      <NumberField label="Length" step={0.05} limits={ranges.ropeLength} value={rope.length} change={(length) => changeRope(name, 'Change', { length })} />
      <NumberField label="Segments" step={1} limits={ranges.segments} value={rope.segments} placeholder="12 a metre" change={(segments) => changeRope(name, 'Change', { segments })} clear={() => changeRope(name, 'Change', { segments: null })} />
      <EndFields name={name} rope={rope} end="from" />
      <EndFields name={name} rope={rope} end="to" />
      <Toggle label="It holds what it is tied to" value={rope.tether ?? false} change={(tether) => changeRope(name, 'Change', { tether })} />
      <Remove copies />
    </Section>
  );
}

export function CharacterModel({ label }: { label: string }): JSX.Element {
  const change = (model: string | null): ReturnType<typeof changeScene> => {
    // Without a base, the clips that were chosen are the old model's own.
    const clips = model && project.value.character?.base ? {} : { base: null, idle: null, walk: null, run: null };
    return changeScene("Change the character's model", { character: { model, ...clips } });
  };
  return <FileField label={label} kind="model" none="The built-in body" value={project.value.character?.model} change={change} />;
}

function CharacterFields(): JSX.Element {
  const wears = project.value.character?.wears ?? [];
  const wear = (label: string, all: string[]): ReturnType<typeof changeScene> => changeScene(label, { character: { wears: all } });
  return (
    <Section title="Character">
      <CharacterModel label="Model" />
      <FileField label="Put on" kind="model" none="Choose a garment" change={(path) => (path ? wear(`Put on ${fileName(path)}`, [...wears, path]) : undefined)} />
      {wears.map((path, index) => <Row key={index} label={fileName(path)}><Action change={() => wear(`Take off ${fileName(path)}`, wears.filter((_, at) => at !== index))}>Take off</Action></Row>)}
    </Section>
  );
}

export function Wind(): JSX.Element {
  return <VectorField label="Wind" step={0.2} value={project.value.sky?.wind ?? ZERO} change={(wind) => changeScene('Change the wind', { sky: { wind } })} />;
}

function Selected(): JSX.Element {
  const [{ target, sky }, kind] = [project.value, selection.value?.kind];
  if (selectedObject.value) return <ObjectFields name={selectedObject.value[0]} object={selectedObject.value[1]} />;
  if (selectedRope.value) return <RopeFields name={selectedRope.value[0]} rope={selectedRope.value[1]} />;
  if (kind === 'held' && held.value) return <HeldFields own={held.value} />;
  if (kind === 'character') return <CharacterFields />;
  if (kind === 'sky') {
    return (
      <Section title="Sky">
        <NumberField label="Hour" step={0.1} limits={setup.value.ranges.hour} value={sky?.hour ?? 10} change={(hour) => changeScene('Change the hour', { sky: { hour } })} />
        <Wind />
      </Section>
    );
  }
  if (kind !== 'target' || !target) return <Hint>Click something in the view or in the outliner to change it.</Hint>;
  return (
    <Section title="Target">
      <VectorField label="Position" step={0.02} value={target.position ?? TARGET_PLACE} change={(position) => changeScene('Move the target', { target: { position } })} />
      <FileField label="Model" kind="model" none="The built-in body" value={target.model} change={(model) => changeScene("Change the target's model", { target: { model } })} />
      <Remove />
    </Section>
  );
}

export const PropsMode = (): JSX.Element => <><Add /><Selected /></>;
