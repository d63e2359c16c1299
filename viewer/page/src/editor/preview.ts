// The editor's WebAssembly, which poses and simulates all that the view shows. editor/core/src/preview.rs describes the messages.
import { type Frame, FrameReader, type Triple } from 'whipcord-client';
import { Module } from '../../../../bindings/npm/src/module';
import type { Animation, Change, Held, Key, Project } from './types';

const Channel = { json: 0, stage: 1, reply: 2, file: 4, frame: 5 } as const;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

/** The entity of each thing in the project. */
export type Ids = Record<'characters' | 'objects' | 'ropes', Record<string, number>>;

export interface Ghost {
  isLater: boolean;
  joints: Triple[];
  cord: Triple[];
}

export interface FrameOptions {
  seconds: number;
  holdsStill: boolean;
  swings: boolean;
  shakes?: string;
}

export interface FrameInfo {
  time: number;
  length: number;
  /** The files to fetch for it. */
  wanted: string[];
  key: Key;
  holds: Held | null;
  ghosts: Ghost[];
  /** It comes only when it has changed. */
  trail?: Triple[];
}

const module = await Module.load('editor.wasm');
const frames = new FrameReader();
let lastFrame: Frame | undefined;

function call<T>(channel: number, ...parts: Uint8Array[]): T {
  let reply: { error?: string } = {};
  for (const output of module.call(channel, parts).outputs) {
    if (output.type !== 'bytes') continue;
    if (output.channel === Channel.frame) lastFrame = frames.read(output.bytes.buffer);
    else reply = JSON.parse(decoder.decode(output.bytes)) as typeof reply;
  }
  if (reply.error) throw new Error(reply.error);
  return reply as T;
}

const command = <T>(json: object): T => call(Channel.json, encoder.encode(JSON.stringify(json)));

export const preview = {
  show: (project: Project, animation: Animation | null): { rows: [string, number[]][] } => command({ type: 'document', project, animation }),
  draft: (change: Change | null): { project: Project; key: Key } => command({ type: 'draft', tool: change?.tool, arguments: change?.arguments }),
  seek: (time: number, speed: number): void => command({ type: 'seek', time, speed }),
  load: (stage: ArrayBuffer): { ids: Ids; problems: string[] } => call(Channel.stage, new Uint8Array(stage)),
  addFile: (path: string, bytes: ArrayBuffer): void => call(Channel.file, encoder.encode(`${path}\n`), new Uint8Array(bytes)),
  frame: (options: FrameOptions): { info: FrameInfo; frame?: Frame } => ({ info: command({ type: 'frame', ...options }), frame: lastFrame }),
};
