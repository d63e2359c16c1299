// The Bones mode: the pose at the playhead, and the keys of the prop and the mesh.
import type { JSX } from 'preact';
import { callTool, changeKey, keyTime } from '../changes';
import { Action, Buttons, ChoiceField, Hint, NumberField, Section, VectorField, wordsOf } from '../controls/fields';
import { copiedPose, copyPose, insertKey, pastePose } from '../keys';
import { project, rows, selection, setup, shownHeld, shownKey } from '../store';
import type { Change, Held } from '../types';
import { PHYSICS, stepFor } from './physics';
import { Placement } from './props';

function JointFields({ name }: { name: string }): JSX.Element {
  const { ranges } = setup.value;
  const isTurned = rows.value.some(([own]) => own === name);
  return (
    <Section title={name}>
      <VectorField label="Turn" step={1} limits={ranges.turn} value={shownKey.value.pose[name] ?? [0, 0, 0]} change={(turn) => changeKey(`Turn ${name}`, { pose: { [name]: turn } })} />
      {name === 'Hips' && <NumberField label="Lift" step={0.01} limits={ranges.lift} value={shownKey.value.lift ?? 0} change={(lift) => changeKey('Lift the hips', { lift })} />}
      <Buttons>
        <Action disabled={!isTurned} change={() => changeKey(`Rest ${name}`, { pose: { [name]: [0, 0, 0] } })}>Rest</Action>
        <Action disabled={!isTurned} change={() => callTool('mirror', `Mirror ${name}`, { joints: [name] })}>Mirror its keys</Action>
        <Action disabled={!isTurned} change={() => callTool('remove', `Remove ${name}`, { joints: [name] })}>Remove its keys</Action>
      </Buttons>
    </Section>
  );
}

function PropKeys({ own }: { own: Held }): JSX.Element {
  const { grip, physics } = setup.value;
  const [limits, values] = [{ ...grip, ...physics }, { ...own.grip, ...own.physics }];
  const key = (prop: object): Change => changeKey(`Key the ${own.kind}`, { prop });
  return (
    <Section title="Prop keys">
      <ChoiceField label="Keyed hand" value={own.hand ?? 'RightHand'} options={[['RightHand', 'Right'], ['LeftHand', 'Left']]} change={(hand) => key({ hand })} />
      {[...(own.kind === 'whip' ? Object.keys(grip) : []), ...PHYSICS[own.kind]].map((name) => (
        <NumberField key={name} label={wordsOf(name)} step={stepFor(limits[name]?.min, limits[name]?.max)} limits={limits[name]} value={values[name] ?? limits[name]?.usual} change={(value) => key({ [name]: value })} />
      ))}
    </Section>
  );
}

function Joint(): JSX.Element {
  const own = selection.value;
  return own?.kind === 'joint' ? <JointFields name={own.name} /> : <Hint>Click a joint to turn it with the rings, or drag a hand or a foot. That sets a key at the playhead.</Hint>;
}

export function BonesMode(): JSX.Element {
  const keyed = Object.entries(project.value.objects ?? {}).find(([, object]) => object.keyed);
  return (
    <>
      <Joint />
      <Section title="Pose">
        <Buttons>
          <button title="I" onClick={insertKey}>Add a key</button>
          <Action change={() => callTool('flip', 'Mirror the pose', { time: keyTime() })}>Mirror</Action>
          <button title="Ctrl+C" onClick={copyPose}>Copy</button>
          <button title="Ctrl+V" disabled={!copiedPose.value} onClick={() => pastePose()}>Paste</button>
          <button onClick={() => pastePose({ time: 0, pose: {} }, 'Rest the pose')}>Rest all</button>
        </Buttons>
      </Section>
      {shownHeld.value && <PropKeys own={shownHeld.value} />}
      <Section title="Mesh keys">
        {keyed ? <Placement name={keyed[0]} object={keyed[1]} /> : <Hint>In the Props mode, have an object held by the mesh keys. Moving it then sets a key.</Hint>}
      </Section>
    </>
  );
}
