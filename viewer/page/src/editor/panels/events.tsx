// Puts sounds and effects into the animation.
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { changeAnimation, keyTime } from '../changes';
import { Action, Buttons, ChoiceField, Row, Section, TextField } from '../controls/fields';
import { animation, jointNames, pathsOf, setup, state, stemOf } from '../store';
import type { Change, TimedEvent } from '../types';

const [sound, effect, joint] = [signal('crack'), signal('Particles.whip.dust'), signal('')];

export function Events(): JSX.Element {
  const [events, crack] = [animation.value?.events ?? [], state.value.check?.crack ?? null];
  const add = (kind: TimedEvent['kind'], name: string, time: number): Change =>
    changeAnimation(`Add the ${kind} ${name}`, { events: [...events, { time, kind, name, joint: joint.value || undefined }] });
  const sounds = new Set([...pathsOf('sound').map(stemOf), ...setup.value.sounds]);
  return (
    <Section title="Sounds and effects">
      <ChoiceField label="From the joint" value={joint.value} options={[['', 'The feet'], ...jointNames.value.map((name) => [name, name] as const)]} change={(name) => void (joint.value = name)} />
      <ChoiceField label="Sound" value={sound.value} options={[...sounds].map((name) => [name, name] as const)} change={(name) => void (sound.value = name)} />
      <Buttons>
        <Action change={() => add('sound', sound.value, keyTime())}>Sound at the playhead</Action>
        <Action disabled={crack === null} change={() => add('sound', sound.value, crack ?? 0)}>On the crack</Action>
      </Buttons>
      <TextField label="Effect" value={effect.value} change={(name) => (effect.value = name)} />
      <Buttons><Action change={() => add('effect', effect.value, keyTime())}>Effect at the playhead</Action></Buttons>
      {events.map((event, index) => (
        <Row key={index} label={`At ${event.time} s`}>
          <span class="value">{event.name}</span>
          <Action change={() => changeAnimation(`Remove the ${event.kind} ${event.name}`, { events: events.filter((own) => own !== event) })}>Remove</Action>
        </Row>
      ))}
    </Section>
  );
}
