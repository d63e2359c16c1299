// The timeline: playing, the ruler, and what the check has found.
import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { changeAnimation } from '../changes';
import { Choice, Toggle } from '../controls/fields';
import { NumberBox } from '../controls/number';
import { isAt, timesOf } from '../keys';
import { jumpToKey, seek, step, togglePlay } from '../playback';
import { animation, browsedClip, isPlaying, length, project, round, setup, speed, state, time } from '../store';
import { KeyRows, type Scale } from './key-rows';

/** The playhead jumps to a key or a label that is within this many pixels. */
const MAGNET_PIXELS = 7;
/** There is always room after the last key, where the next can go. */
const span = computed(() => Math.max(2, Math.ceil(2 * (length.value * 1.1 + 0.4)) / 2, Math.ceil(isPlaying.value ? 0 : time.value)));

function Playhead({ percent }: Scale): JSX.Element {
  return <div class="playhead" style={{ left: percent(time.value) }} />;
}

function Clock(): JSX.Element {
  return <NumberBox label="Time" step={0.02} limits={setup.value.ranges.time} value={round(time.value, isPlaying.value ? 2 : 3)} change={(to) => seek(Math.min(to, setup.value.ranges.time.max))} />;
}

function Transport(): JSX.Element {
  const own = browsedClip.value ? null : animation.value;
  const setSpeed = (chosen: string): void => {
    speed.value = Number(chosen);
    seek(time.value, isPlaying.value);
  };
  return (
    <div class="transport">
      <span class="group">
        <button aria-label="Previous key" title="Previous key (↓)" onClick={() => jumpToKey(-1)}>◆‹</button>
        <button aria-label="Step back" title="Step back (←)" onClick={() => step(-1)}>‹</button>
        <button class="play" title="Space" onClick={togglePlay}>{isPlaying.value ? 'Pause' : 'Play'}</button>
        <button aria-label="Step on" title="Step on (→)" onClick={() => step(1)}>›</button>
        <button aria-label="Next key" title="Next key (↑)" onClick={() => jumpToKey(1)}>›◆</button>
      </span>
      <Clock />
      <span class="dim">of {round(length.value, 2)} s</span>
      <Choice label="Speed" value={String(speed.value)} options={[0.1, 0.25, 0.5, 1, 2].map((own) => [String(own), `${own}×`] as const)} change={setSpeed} />
      {own && <Toggle label="Loop" value={own.loop} change={(loop) => changeAnimation(loop ? 'Loop the animation' : 'Play the animation once', { loop })} />}
      {own && <Choice label="Blend" value={own.blend} options={[['spline', 'Spline'], ['smooth', 'Smooth'], ['linear', 'Linear']]} change={(blend) => changeAnimation('Change the blend', { blend })} />}
      <Findings />
    </div>
  );
}

function Findings(): JSX.Element | null {
  const { check, hit } = state.value;
  if (!check?.landing || browsedClip.value) return null;
  const [x, y, z] = check.landing.at;
  const verdict = project.value.target && (hit === null ? <b class="miss">It misses the target. </b> : <b class="hit">It hits the target. </b>);
  return (
    <button class="findings" title={check.landing.message} onClick={() => seek(check.crack ?? 0)}>
      {verdict}It lands {round(Math.abs(y), 1)} m {y < 0 ? 'behind' : 'ahead'}, {round(Math.abs(x), 1)} m {x < 0 ? 'left' : 'right'}, {round(z, 1)} m up.
    </button>
  );
}

function Ruler({ percent }: Scale): JSX.Element {
  const gap = [0.1, 0.25, 0.5, 1, 2, 5, 10, 30].find((own) => span.value / own <= 16) ?? 60;
  const scrub = (event: PointerEvent & { currentTarget: HTMLElement }): void => {
    const ruler = event.currentTarget;
    if (event.type === 'pointerdown') ruler.setPointerCapture(event.pointerId);
    if (!ruler.hasPointerCapture(event.pointerId)) return;
    const { left, width } = ruler.getBoundingClientRect();
    const at = span.value * Math.min(Math.max((event.x - left) / width, 0), 1);
    const stops = [...(browsedClip.value ? [] : timesOf()), round(Math.round(at / gap) * gap, 2)];
    const wanted = stops.find((own) => (Math.abs(own - at) / span.value) * width < MAGNET_PIXELS) ?? round(at, 2);
    if (isPlaying.value || !isAt(wanted, time.value)) seek(wanted);
  };
  const check = browsedClip.value ? null : state.value.check;
  const mark = (at: number, kind: string, text: string): JSX.Element => (
    <button key={text} class={`mark ${kind}`} style={{ left: percent(at) }} title={text} aria-label={text} onPointerDown={(event) => event.stopPropagation()} onClick={() => seek(at)} />
  );
  return (
    <div class="lane ruler" onPointerDown={scrub} onPointerMove={scrub}>
      {Array.from({ length: Math.floor(span.value / gap) + 1 }, (_, nth) => <span key={nth} style={{ left: percent(nth * gap) }}>{round(nth * gap, 2)}</span>)}
      {typeof check?.crack === 'number' && mark(check.crack, 'crack', 'The crack')}
      {check?.problems.map(({ time, message }) => time !== null && mark(time, 'problem', message))}
    </div>
  );
}

function Problems(): JSX.Element | null {
  const problems = browsedClip.value ? [] : (state.value.check?.problems ?? []);
  if (problems.length === 0) return null;
  return (
    <div class="problems" aria-label="Problems">
      {problems.map(({ time, message }) => <button key={message} onClick={() => seek(time ?? 0)}>{time !== null && <b>{round(time, 2)} s </b>}{message}</button>)}
    </div>
  );
}

export function Timeline(): JSX.Element {
  const scale: Scale = { seconds: span.value, percent: (at) => `${(100 * at) / span.value}%` };
  return (
    <div class="timeline">
      <Transport />
      <div class="sheet">
        <div class="track head"><span /><Ruler {...scale} /></div>
        {!browsedClip.value && <KeyRows {...scale} />}
        <div class="overlay"><div><div class="beyond" style={{ left: scale.percent(length.value) }} /><Playhead {...scale} /></div></div>
      </div>
      <Problems />
    </div>
  );
}
