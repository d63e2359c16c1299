// The Animation mode: clips, edits of the whole animation, and its events.
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { callTool } from '../changes';
import { Action, Buttons, NumberField, Row, Section } from '../controls/fields';
import { NumberBox } from '../controls/number';
import { browsedClip, fileName, length, project, setup } from '../store';
import { Clips } from './clips';
import { Events } from './events';

function Trim(): JSX.Element {
  const [from, to, { time }] = [useSignal(0), useSignal(length.value), setup.value.ranges];
  return (
    <Row label="Keep">
      <NumberBox label="Trim from" step={0.02} limits={time} value={from.value} change={(value) => void (from.value = value)} />
      <NumberBox label="Trim to" step={0.02} limits={time} value={to.value} change={(value) => void (to.value = value)} />
      <Action change={() => callTool('trim', 'Trim', { from: from.value, to: to.value })}>Trim</Action>
    </Row>
  );
}

export function AnimationMode(): JSX.Element {
  return (
    <>
      <Clips />
      {!browsedClip.value && (
        <>
          <Section title={fileName(project.value.animation)}>
            <Trim key={length.value} />
            <NumberField label="Seconds" hint="Makes it slower or faster" step={0.02} limits={{ ...setup.value.ranges.time, min: 0.02 }} value={length.value} change={(seconds) => callTool('retime', 'Retime', { seconds })} />
            <Buttons>
              <Action change={() => callTool('loop', 'Bake a loop')}>Bake a loop</Action>
              <Action change={() => callTool('mirror', 'Mirror the animation')}>Mirror</Action>
              <Action change={() => callTool('smooth', 'Smooth the animation')}>Smooth</Action>
              <Action change={() => callTool('patch', 'Start an animation', { new: true, with: { loop: false } })}>New</Action>
            </Buttons>
          </Section>
          <Events />
        </>
      )}
    </>
  );
}
