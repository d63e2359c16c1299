// A frame from the bridge, as viewer/src/frame.rs writes it.

export type Triple = [number, number, number];
export type Quadruple = [number, number, number, number];

export type Status =
  | { state: 'connecting' | 'loading' | 'playing' }
  | { state: 'refused' | 'disconnected'; reason: string };

export interface Panel {
  status: Status;
  title: string;
  download: { doneBytes: number; totalBytes: number; filesLeft: number } | null;
  keys: string[];
  camera: ScriptCamera | null;
  link: { pingMs: number; receivedASecond: number; sentASecond: number } | null;
  /** Only in a preview. */
  playback: Playback | null;
}

export interface ScriptCamera {
  distance: number;
  height: number;
}

export interface Playback {
  time: number;
  length: number;
  speed: number;
  /** Why the file on disk is not what is shown. */
  error: string | null;
  /** Where the lash's tip has just been, oldest first. */
  trail: Triple[];
}

export interface ChatLine {
  author: string;
  text: string;
  color: string | null;
}

export interface LogLine {
  origin: 'server' | 'client';
  level: 'Debug' | 'Info' | 'Warn' | 'Error';
  text: string;
}

export interface Effect {
  isSound: boolean;
  name: string;
  /** In the world. */
  position: Triple;
  scale: number;
}

export interface News {
  chat: ChatLine[];
  log: LogLine[];
  notifications: string[];
  effects: Effect[];
}

export interface Skeleton {
  /** At rest, in the body's frame. */
  joints: { name: string; parent: number | null; position: Triple; rotation: Quadruple }[];
  limbs: { from: number; to: number; radius: number }[];
}

export interface Held {
  kind: 'Rope' | 'Whip' | 'Chain';
  thickness: number;
  source: 'track' | 'keys' | 'shape' | 'physics';
  points: number;
}

export interface Track {
  kind: 'animation' | 'clip' | 'pose' | 'layer';
  name: string;
  time: number;
  weight: number | null;
}

/** A body. Its points are measured from the world's `origin`. */
export interface Figure {
  id: number;
  name: string;
  position: Triple;
  heading: number;
  speed: number;
  held: Held | null;
  tracks: Track[];
  /** `JOINT_NUMBERS` for each joint: its position and its rotation. */
  joints: Float32Array;
  /** The points of what it holds: the hand, and then the lash from its start. */
  cord: Float32Array;
}

export interface ModelFile {
  resource: string;
  path: string;
  version: string;
}

export interface Prop {
  id: number;
  /** In the world. */
  position: Triple;
  rotation: Quadruple;
  scale: Triple;
  model: string;
  file: ModelFile | null;
}

export interface World {
  /** Only in the first. */
  skeleton: Skeleton | null;
  origin: Triple;
  own: number;
  figures: Figure[];
  props: { placed: Prop[]; removed: number[] };
}

export interface Frame {
  panel: Panel;
  news: News;
  world: World | null;
}

export const JOINT_NUMBERS = 7;

export class FrameReader {
  private jointCount = 0;

  read(bytes: ArrayBuffer): Frame {
    const length = new DataView(bytes).getUint32(0, true);
    const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length))) as Frame;
    this.jointCount = frame.world?.skeleton?.joints.length ?? this.jointCount;
    const numbers = new Float32Array(bytes, 4 + length);
    let next = 0;
    const take = (count: number): Float32Array => numbers.subarray(next, (next += count));
    for (const figure of frame.world?.figures ?? []) {
      figure.joints = take(this.jointCount * JOINT_NUMBERS);
      figure.cord = take((figure.held?.points ?? 0) * 3);
    }
    return frame;
  }
}
