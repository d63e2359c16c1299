// Makes a whip's lash, in each of the studio's ways.
import type { JSX } from 'preact';
import { callTool, changeLash, keyTime } from '../changes';
import { Action, Buttons, ChoiceField, Hint, NumberField, Section, VectorField, wordsOf } from '../controls/fields';
import { changeShapes, isAt, lashShapes } from '../keys';
import { TARGET_PLACE, animation, lashSettings, project, rows, setup, state, time } from '../store';
import type { Change, LashMode, LashShape } from '../types';

const MODES: [LashMode, string][] = [['none', 'Left to physics'], ['designed', 'Designed'], ['simulated', 'Simulated'], ['keyed', 'Keyed by hand'], ['key-lashes', 'Recorded into keys']];
/** The settings of each mode, with the step of each. The tool's schema has their ranges and their help. */
const SETTINGS: Partial<Record<LashMode, Record<string, number>>> = {
  designed: { throwAt: 0.01, turnSeconds: 0.01, rollAfter: 0.01, rollPower: 0.1, fallSpeed: 0.1, rootFallShare: 0.01, rootKeep: 0.01, throwShare: 0.01, stopSeconds: 0.01 },
  simulated: { damping: 0.1, drag: 0.01, tipStiffness: 1, stiffness: 0.1, taper: 0.01, gravity: 0.1, floorFriction: 0.02 },
};
const SHAPE = { side: 'Aim sideways', up: 'Aim up', curl: 'Curl', sway: 'Sway', twist: 'Twist', sag: 'Sag' };
/** The height of a standing character's chest. */
const CHEST = 1.3;

function start(mode: LashMode | ''): Change | undefined {
  const keys = mode === 'keyed' ? { space: 'body', keys: [{ time: 0, sag: 0.5 }] } : undefined;
  return mode ? callTool('lash', mode === 'none' ? 'Remove the lash' : 'Make the lash', { mode, keys }) : undefined;
}

function Aim(): JSX.Element {
  const [crack, target] = [lashSettings.value?.crackAt, project.value.target];
  const shown = crack ?? state.value.check?.landing?.at;
  const aim = (crackAt?: [number, number, number]): Change => changeLash('Aim the crack', { crackAt, throwToward: undefined });
  const [x, y, z] = target?.position ?? TARGET_PLACE;
  return (
    <>
      {shown && <VectorField label="Crack at" step={0.02} value={shown} change={aim} />}
      <Buttons>
        <Action disabled={!target} change={() => aim([x, y, z + CHEST])}>Aim at the target</Action>
        <Action disabled={!crack} change={() => aim()}>Follow the hand</Action>
      </Buttons>
      <Hint>Drag the yellow ring in the view to aim the crack.</Hint>
    </>
  );
}

function Shape(): JSX.Element {
  const shapes = lashShapes();
  const own = shapes.find((shape) => isAt(shape.time, time.value));
  // A new shape starts as a copy of the one before it.
  const base: LashShape = own ?? shapes.filter((shape) => shape.time < time.value).at(-1) ?? { time: 0 };
  return (
    <>
      <Hint>{own ? 'The shape at the playhead:' : 'Changing a number adds a shape at the playhead.'}</Hint>
      {Object.entries(SHAPE).map(([name, label]) => (
        <NumberField
          key={name}
          label={label}
          step={name === 'sag' ? 0.01 : 2}
          limits={name === 'sag' ? setup.value.ranges.unit : setup.value.ranges.turn}
          value={base[name] ?? 0}
          change={(value) => changeShapes('Shape the lash', [{ ...base, time: keyTime(), [name]: value }])}
        />
      ))}
    </>
  );
}

export function LashFields(): JSX.Element {
  const settings = lashSettings.value;
  const hasLash = animation.value?.lashTrack ?? rows.value.some(([name]) => name === 'lash');
  const mode = settings ? (settings.mode ?? 'designed') : hasLash ? '' : 'none';
  const setting = ([name, step]: [string, number]): JSX.Element => {
    const { description, minimum: min = 0, maximum: max = Infinity, default: usual } = setup.value.lash[name] ?? {};
    const [value, change] = [settings?.[name] ?? usual, (value?: number): Change => changeLash('Tune the lash', { [name]: value })];
    return <NumberField key={name} label={wordsOf(name)} hint={description} step={step} limits={{ min, max }} value={typeof value === 'number' ? value : undefined} placeholder="automatic" change={change} clear={change} />;
  };
  return (
    <Section title="Lash">
      <ChoiceField label="Lash" value={mode} options={mode ? MODES : [['', 'As it is in the file'], ...MODES]} change={start} />
      {mode === 'designed' && <Aim />}
      {mode === 'keyed' && <Shape />}
      {(mode === 'simulated' || mode === 'key-lashes') && <Buttons><Action change={() => changeLash('Make the lash', {})}>Make it again</Action></Buttons>}
      {Object.entries((mode && SETTINGS[mode]) || {}).map(setting)}
    </Section>
  );
}
