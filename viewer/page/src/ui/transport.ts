// A preview's scrub bar, pause and slow motion.
import type { Input, Playback } from 'whipcord-client';
import type { Send } from '../source';
import { element, setText } from './dom';
import { Marks } from './marks';

const STEP_SECONDS = 1 / 60;

export class Transport {
  private readonly scrub = element('scrub', HTMLInputElement);
  private readonly speed = element('speed', HTMLSelectElement);
  private readonly marks = new Marks((time) => this.pauseAnd({ type: 'seek', time }));
  private playback: Playback | null = null;

  constructor(private readonly send: Send) {
    element('pause').onclick = () => this.toggle();
    this.scrub.oninput = () => this.pauseAnd({ type: 'seek', time: this.scrub.valueAsNumber });
    this.speed.onchange = () => {
      send({ type: 'speed', speed: Number(this.speed.value) });
      this.speed.blur();
    };
  }

  show(playback: Playback | null): void {
    if (!playback) return;
    if (!this.playback) element('show-trails', HTMLInputElement).checked = true;
    this.playback = playback;
    const { time, length, speed, error } = playback;
    element('transport').hidden = false;
    setText(element('pause'), speed > 0 ? 'Pause' : 'Play');
    setText(element('clock'), `${time.toFixed(3)} / ${length.toFixed(3)} s`);
    this.scrub.max = String(length);
    if (!this.scrub.matches(':active')) this.scrub.valueAsNumber = time;
    if (speed > 0 && document.activeElement !== this.speed) this.speed.value = String(speed);
    this.marks.show(playback);
    element('file-error').hidden = error === null;
    setText(element('file-error'), error ?? '');
  }

  toggle(): void {
    if (this.playback) this.send({ type: 'speed', speed: this.playback.speed > 0 ? 0 : Number(this.speed.value) });
  }

  step(frames: number): void {
    if (this.playback) this.pauseAnd({ type: 'step', seconds: frames * STEP_SECONDS });
  }

  private pauseAnd(move: Input): void {
    this.send({ type: 'speed', speed: 0 });
    this.send(move);
  }
}
