// The JSON that the studio sends. studio/edits/src/project/read.rs defines a project, and studio/src/project/open.rs the state.
import type { Triple } from 'whipcord-client';

export type Settings = Record<string, number>;
export type Hand = 'RightHand' | 'LeftHand';

export interface Held {
  kind: 'rope' | 'whip' | 'chain';
  segments?: number;
  length?: number;
  hand?: Hand;
  grip?: Settings;
  physics?: Settings;
}

export interface SceneObject {
  model: string;
  position?: Triple;
  rotation?: Triple;
  scale?: Triple;
  joint?: string;
  keyed?: boolean;
  physics?: 'static' | 'rigid' | 'none';
  mass?: number;
  friction?: number;
  bounce?: number;
  cloth?: { pin?: string; weight?: number; stiffness?: number };
  color?: string;
  texture?: string;
  normalMap?: string;
  specularMap?: string;
  tiling?: [number, number];
}

export type RopeEnd = Triple | { joint?: string; object?: string; offset?: Triple };

export interface SceneRope {
  kind?: 'rope' | 'chain';
  length: number;
  segments?: number;
  from: RopeEnd;
  to?: RopeEnd;
  tether?: boolean;
  physics?: Settings;
}

export type LashMode = 'designed' | 'simulated' | 'keyed' | 'key-lashes' | 'none';
export type LashShape = { time: number } & Settings;

/** The arguments of the tool `lash`. */
export interface LashSettings {
  mode?: LashMode;
  crackAt?: Triple;
  keys?: { space?: string; keys: LashShape[] } | LashShape[] | string;
  [setting: string]: unknown;
}

export interface Project {
  animation: string;
  character?: { model?: string; base?: string; idle?: string; walk?: string; run?: string; wears?: string[]; holds?: Held };
  target?: { position?: Triple; model?: string };
  sky?: { hour?: number; wind?: Triple };
  objects?: Record<string, SceneObject>;
  ropes?: Record<string, SceneRope>;
  lashes?: Record<string, LashSettings>;
}

export interface Key {
  time: number;
  pose: Record<string, Triple>;
  lift?: number;
  prop?: Record<string, number | string>;
  lash?: unknown;
  mesh?: { at: Triple; turn: Triple };
}

export interface TimedEvent {
  time: number;
  kind: 'sound' | 'effect';
  name: string;
  joint?: string;
}

export interface Animation {
  keys: Key[];
  blend: 'spline' | 'smooth' | 'linear';
  loop: boolean;
  events?: TimedEvent[];
  lashTrack?: { rate: number; frames: unknown[] };
}

export interface Check {
  problems: { time: number | null; message: string }[];
  crack: number | null;
  fastest: number | null;
  landing: { at: Triple; message: string } | null;
}

export interface ContentFile {
  path: string;
  kind: 'model' | 'fbx' | 'image' | 'sound' | 'animation';
  clips: string[];
  problem: string | null;
}

export interface State {
  serial: number;
  revision: number;
  project: Project;
  animation: Animation | null;
  animationProblem: string | null;
  check: Check | null;
  /** When the lash first touches the target. */
  hit: number | null;
  history: { steps: { label: string; by: string }[]; done: number };
  files: { content: ContentFile[]; saves: string[]; stage: string };
}

/** The project can't be read. */
export interface Refusal {
  serial: number;
  refused: string;
}

export interface Limits {
  min: number;
  max: number;
  whole?: boolean;
}

export interface Setup {
  folder: string;
  program: string;
  lash: Record<string, { description: string; default?: number | null; minimum?: number; maximum?: number } | undefined>;
  grip: Record<string, Limits & { usual: number }>;
  physics: Record<string, Limits & { usual: number }>;
  sounds: string[];
  ranges: Record<'segments' | 'heldLength' | 'ropeLength' | 'time' | 'turn' | 'lift' | 'scale' | 'mass' | 'friction' | 'unit' | 'clothWeight' | 'tiling' | 'hour', Limits>;
}

/** A call of one of the studio's tools, with its name in the history. */
export interface Change {
  tool: string;
  arguments: Record<string, unknown>;
  label?: string;
}

export interface Clip {
  model: string;
  name: string;
}

/** A key, or only its part of this name. */
export interface KeyPart {
  time: number;
  part?: string;
}

export type Selection =
  | { kind: 'character' | 'held' | 'target' | 'sky' | 'crack'; name?: undefined }
  | { kind: 'object' | 'joint'; name: string }
  | { kind: 'rope'; name: string; end?: 'from' | 'to' };
