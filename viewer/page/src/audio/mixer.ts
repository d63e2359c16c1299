// Plays sounds. They are heard from where the player stands, and from the side on which the camera shows them.
import { Audio, AudioListener, type Camera, PositionalAudio, Quaternion, Vector3 } from 'three';
import type { ModelFile, PageCue, Sound } from 'whipcord-client';
import type { Items } from '../items';
import { type ModelListener, keyOf } from '../scene/models';
import type { ReadFile } from '../source';
import { element, messageOf } from '../ui/dom';
import { synthesise } from './synth';

/** How many sounds play at once, and how many of those may be loops. */
const [MAX_VOICES, MAX_LOOPS] = [32, 12];
/** A decoded sound takes about ten times the memory of its file. */
const MAX_FILE_BYTES = 16 << 20;
const MAX_DECODED_BYTES = 256 << 20;
/** A sound is at its full volume within this share of its range. */
const NEAR_SHARE = 0.12;
const STORED_VOLUME = 'whipcord-volume';

interface Voice {
  sound: Sound;
  owner: number;
  file: ModelFile | null;
  /** When it should have begun, if the page could make no sound then. */
  missedAt?: number;
  /** In the world. It is absent for a sound that has no place. */
  position?: Vector3;
  /** The character or prop that it follows. */
  entity?: number | null;
  loopId?: number;
  /** It is absent while the file loads. */
  audio?: Audio<AudioNode>;
}

const [direction, toCamera] = [new Vector3(), new Quaternion()];

export class Mixer {
  private listener?: AudioListener;
  private readonly slider = element('volume', HTMLInputElement);
  /** By file or by built-in name, least recently used first. `null` is one that can't be played. */
  private readonly buffers = new Map<string, AudioBuffer | Promise<AudioBuffer | null> | null>();
  private readonly voices = new Set<Voice>();
  private readonly ear = new Vector3();

  constructor(private readonly readFile: ReadFile, private readonly onFile: ModelListener) {
    try {
      this.slider.value = localStorage.getItem(STORED_VOLUME) ?? this.slider.value;
      this.slider.oninput = () => localStorage.setItem(STORED_VOLUME, this.slider.value);
    } catch {
      // Without storage, the volume lasts only as long as the page.
    }
    // The arrow keys are for walking.
    this.slider.onpointerup = () => this.slider.blur();
    document.addEventListener('visibilitychange', () => void (document.hidden ? this.listener?.context.suspend() : this.listener?.context.resume()));
    // A browser lets a page make sound only once the player has touched it.
    for (const gesture of ['pointerup', 'keydown']) addEventListener(gesture, () => void this.listener?.context.resume());
  }

  /** `find` gives where a character or a prop is in the world. */
  update(cues: PageCue[], items: Items, ear: Vector3, camera: Camera, find: (id: number) => Vector3 | undefined): void {
    const loops = items.nearest('loop', ear, Infinity).filter(({ value, position }) => position.distanceTo(ear) < value.range).slice(0, MAX_LOOPS);
    const hasSound = loops.length + this.voices.size > 0 || cues.some(({ cue }) => typeof cue.kind === 'object' && 'sound' in cue.kind);
    if (!this.listener && hasSound && navigator.userActivation?.hasBeenActive !== false) {
      this.listener = new AudioListener();
      for (const voice of [...this.voices]) this.load(voice, this.listener);
    }
    if (this.listener) this.listener.gain.gain.value = this.slider.valueAsNumber ** 2;
    this.ear.copy(ear);
    toCamera.copy(camera.quaternion).invert();

    for (const { cue: { owner, kind }, file } of cues) {
      if (kind === 'cancel') this.stopWhere((voice) => voice.owner === owner);
      if (kind === 'cancel' || !('sound' in kind)) continue;
      const [sound, spot] = kind.sound;
      this.start({ sound, owner, position: spot ? new Vector3(...spot.position) : undefined, entity: spot?.entity, file });
    }
    this.stopWhere(({ loopId, sound }) => loopId !== undefined && !loops.some(({ id, value }) => id === loopId && value === sound));
    for (const { id, value, files, position } of loops) {
      if (![...this.voices].some(({ loopId }) => loopId === id)) this.start({ sound: value, owner: -1, position, loopId: id, file: files[0] ?? null });
    }
    for (const voice of this.voices) {
      if (typeof voice.entity === 'number') voice.position = find(voice.entity) ?? voice.position;
      this.place(voice);
    }
  }

  stopWhere(test: (voice: Voice) => boolean): void {
    for (const voice of [...this.voices].filter(test)) {
      this.voices.delete(voice);
      voice.audio?.stop();
      voice.audio?.gain.disconnect();
    }
  }

  private start(voice: Voice): void {
    const { listener } = this;
    // Until the player has touched the page, only a sound that has no place waits, since that may be music.
    if (listener ? listener.context.state === 'closed' : voice.position) return;
    // The oldest sound that has a place gives way, so that music outlasts any number of steps.
    const brief = [...this.voices].filter(({ loopId }) => loopId === undefined);
    const oldest = brief.find(({ position }) => position) ?? brief[0];
    if (this.voices.size >= MAX_VOICES) this.stopWhere((other) => other === oldest);
    this.voices.add(voice);
    if (listener) this.load(voice, listener);
    else voice.missedAt = performance.now();
  }

  private load(voice: Voice, listener: AudioListener): void {
    const play = (buffer: AudioBuffer | null): void => {
      const offset = voice.missedAt === undefined ? 0 : (voice.sound.pitch * (performance.now() - voice.missedAt)) / 1000;
      if (offset >= (buffer?.duration ?? 0) && voice.loopId === undefined) this.voices.delete(voice);
      if (!buffer || !this.voices.has(voice)) return;
      const audio = (voice.audio = voice.position ? new PositionalAudio(listener).setRolloffFactor(0) : new Audio(listener));
      if (audio instanceof PositionalAudio) audio.panner.panningModel = 'equalpower';
      audio.onEnded = () => this.stopWhere((other) => other === voice);
      this.place(voice);
      audio.setBuffer(buffer).setLoop(voice.loopId !== undefined);
      audio.setPlaybackRate(voice.sound.pitch);
      audio.offset = offset;
      audio.play();
    };
    const buffer = this.bufferOf(voice.sound.name.toLowerCase(), voice.file, listener.context);
    if (buffer instanceof Promise) void buffer.then(play);
    else play(buffer);
  }

  private place({ audio, position, sound }: Voice): void {
    if (!audio) return;
    const share = position ? position.distanceTo(this.ear) / sound.range : 0;
    audio.gain.gain.value = sound.volume * Math.min(NEAR_SHARE / share, 1) * Math.max(1 - share ** 2, 0);
    if (!position || !(audio instanceof PositionalAudio)) return;
    // What is right beside the player should not jump from ear to ear, so everything is a little ahead.
    direction.subVectors(position, this.ear).applyQuaternion(toCamera).z -= 1;
    audio.panner.setPosition(direction.x, direction.y, direction.z);
  }

  private bufferOf(name: string, file: ModelFile | null, context: AudioContext): AudioBuffer | Promise<AudioBuffer | null> | null {
    const key = file ? keyOf(file) : name;
    let buffer = this.buffers.get(key);
    if (buffer === undefined) buffer = file ? this.decode(file, context) : builtIn(name, context);
    this.buffers.delete(key);
    // An unknown name may be a file that is still being downloaded.
    if (file ?? buffer) this.buffers.set(key, buffer);
    return buffer;
  }

  private async decode(file: ModelFile, context: AudioContext): Promise<AudioBuffer | null> {
    let buffer = null;
    try {
      const content = await this.readFile(file.resource, file.path);
      if (!content) throw new Error('it is missing');
      if (content.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES >> 20} MiB`);
      buffer = await context.decodeAudioData(await content.arrayBuffer());
    } catch (error) {
      this.onFile(file, [`can't be played: ${messageOf(error)}`]);
    }
    this.buffers.set(keyOf(file), buffer);
    let bytes = 0;
    for (const [key, kept] of [...this.buffers].reverse()) {
      if (kept instanceof AudioBuffer && (bytes += 4 * kept.length * kept.numberOfChannels) > MAX_DECODED_BYTES) this.buffers.delete(key);
    }
    return buffer;
  }
}

function builtIn(name: string, context: AudioContext): AudioBuffer | null {
  const samples = synthesise(name, context.sampleRate);
  if (!samples) return null;
  const buffer = context.createBuffer(1, samples.length, context.sampleRate);
  buffer.copyToChannel(samples, 0);
  return buffer;
}
