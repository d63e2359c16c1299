// The Physics mode: how ropes, lashes and objects move.
import type { JSX } from 'preact';
import { changeHeld, changeObject, changeRope } from '../changes';
import { Buttons, ChoiceField, Hint, NumberField, Section, wordsOf } from '../controls/fields';
import { held, selectedObject, selectedRope, setup, test } from '../store';
import type { Change, Held, SceneObject, Settings } from '../types';
import { LashFields } from './lash';
import { Wind } from './props';

/** The settings that have an effect on each kind, in the order to show them. */
export const PHYSICS: Record<Held['kind'], string[]> = {
  whip: ['gravity', 'damping', 'air', 'shape', 'curl', 'sway', 'thickness'],
  rope: ['gravity', 'damping', 'air', 'mass', 'bend', 'stiffness', 'friction', 'thickness', 'wind'],
  get chain() { return this.rope; },
};

/** A step of about a hundredth of the range. */
export const stepFor = (min = 0, max = 100): number => 10 ** Math.floor(Math.log10((max - min) / 30));

function TestButton({ kind, words }: { kind: 'swing' | 'drop'; words: string }): JSX.Element {
  return <Buttons><button aria-pressed={test.value === kind} onClick={() => (test.value = test.value === kind ? null : kind)}>{words}</button></Buttons>;
}

function RopeSettings({ title, kind, own, change }: { title: string; kind: Held['kind']; own?: Settings; change: (physics: Settings) => Change }): JSX.Element {
  const all = setup.value.physics;
  return (
    <Section title={title}>
      <TestButton kind="swing" words="Swing test" />
      {PHYSICS[kind].map((name) => (
        <NumberField key={name} label={wordsOf(name)} step={stepFor(all[name]?.min, all[name]?.max)} limits={all[name]} value={own?.[name] ?? all[name]?.usual} change={(value) => change({ [name]: value })} />
      ))}
      <ChoiceField label="Collides with" value={String(own?.collide ?? 1)} options={[['1', 'The floor and bodies'], ['2', 'The floor'], ['0', 'Nothing']]} change={(value) => change({ collide: Number(value) })} />
    </Section>
  );
}

function ObjectSettings({ name, object }: { name: string; object: SceneObject }): JSX.Element {
  const [{ ranges }, { cloth }] = [setup.value, object];
  const tune = (patch: object): Change => changeObject(name, 'Tune', patch);
  const kind = cloth ? 'cloth' : (object.physics ?? 'static');
  return (
    <Section title={name}>
      <ChoiceField
        label="Body"
        value={kind}
        options={[['static', 'Static'], ['rigid', 'Rigid'], ['cloth', 'Cloth'], ['none', 'Not solid']]}
        change={(chosen) => tune(chosen === 'cloth' ? { cloth: {} } : { cloth: null, physics: chosen })}
      />
      {kind === 'rigid' && <NumberField label="Mass" step={1} limits={ranges.mass} value={object.mass} placeholder="as wood" change={(mass) => tune({ mass })} clear={() => tune({ mass: null })} />}
      {(kind === 'rigid' || kind === 'static') && (
        <>
          <NumberField label="Friction" step={0.02} limits={ranges.friction} value={object.friction ?? 0.6} change={(friction) => tune({ friction })} />
          <NumberField label="Bounce" step={0.02} limits={ranges.unit} value={object.bounce ?? 0.1} change={(bounce) => tune({ bounce })} />
        </>
      )}
      {kind === 'rigid' && <TestButton kind="drop" words="Drop test" />}
      {cloth && (
        <>
          <ChoiceField label="Pinned edge" value={cloth.pin ?? 'top'} options={['top', 'left', 'right', 'none'].map((pin) => [pin, wordsOf(pin)] as const)} change={(pin) => tune({ cloth: { pin } })} />
          <NumberField label="Weight" step={0.02} limits={ranges.clothWeight} value={cloth.weight ?? 0.2} change={(weight) => tune({ cloth: { weight } })} />
          <NumberField label="Stiffness" step={0.02} limits={ranges.unit} value={cloth.stiffness ?? 0.2} change={(stiffness) => tune({ cloth: { stiffness } })} />
          <Wind />
        </>
      )}
      {(object.joint ?? object.keyed) && !cloth && <Hint>An object that is held or keyed doesn’t fall.</Hint>}
    </Section>
  );
}

export function PhysicsMode(): JSX.Element {
  if (selectedObject.value) return <ObjectSettings name={selectedObject.value[0]} object={selectedObject.value[1]} />;
  if (selectedRope.value) {
    const [name, { kind = 'rope', physics }] = selectedRope.value;
    return <RopeSettings title={name} kind={kind} own={physics} change={(patch) => changeRope(name, 'Tune', { physics: patch })} />;
  }
  if (!held.value) return <Hint>Select a rope or an object, or give the character a whip in the Props mode.</Hint>;
  const { kind, physics } = held.value;
  return (
    <>
      {kind === 'whip' && <LashFields />}
      <RopeSettings title={`${wordsOf(kind)} physics`} kind={kind} own={physics} change={(patch) => changeHeld(`Tune the ${kind}`, { physics: patch })} />
    </>
  );
}
