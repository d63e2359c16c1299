// The client's WebAssembly, which has all its logic. viewer/client/src/messages.rs describes the messages.
import type { PageMessage, Triple } from './messages.js';

export type Bytes = Uint8Array<ArrayBuffer>;

export const Channel = { json: 0, stream: 1, datagram: 2, scripts: 3, file: 4, frame: 5, panic: 6 } as const;

export interface WantedFile {
  id: string;
  url: string;
  size: number;
  isNeeded: boolean;
}

export interface DownloadFailure {
  id: string;
  status: number;
}

export interface Progress {
  doneBytes: number;
  totalBytes: number;
  filesLeft: number;
}

export type Command =
  | { type: 'join'; credentials: { name: string; password?: string; token?: string; key: number[] }; title: string }
  | { type: 'leave' | 'tick' | 'pose' }
  | { type: 'opened'; isSocket: boolean; seed: number[] }
  | { type: 'closed'; code?: number; text: string }
  | { type: 'unusable'; text: string }
  | ({ type: 'download' } & Progress)
  | { type: 'downloaded'; failure?: DownloadFailure }
  | { type: 'wasRead'; id: string }
  | { type: 'find'; resource: string; path: string }
  | { type: 'emit'; name: string; payload: unknown }
  | { type: 'move'; position: Triple; velocity: Triple; heading: number }
  | { type: 'page'; message: PageMessage };

export type Notice =
  | { type: 'connect' | 'hangUp' | 'ready' | 'damaged' }
  | { type: 'ended'; code: string; text: string }
  | { type: 'files'; files: WantedFile[] }
  | { type: 'read'; file: WantedFile }
  | { type: 'found'; file: WantedFile | null }
  | { type: 'event'; name: string; payload: unknown }
  | { type: 'placed'; position: Triple; heading: number }
  | { type: 'rejected'; text: string };

export type Output = Notice | { type: 'bytes'; channel: number; bytes: Bytes };

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  handle(channel: number, now: number, unixTime: number): number;
}

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export const encodeCommand = (command: Command): Uint8Array => encoder.encode(JSON.stringify(command));

export class Module {
  private exports!: Exports;
  private outputs: Output[] = [];
  private lastWords = '';

  static async load(source: string | URL): Promise<Module> {
    const response = await fetch(source);
    if (!response.ok) throw new Error(`client.wasm did not download (HTTP ${response.status})`);
    const module = new Module();
    const { instance } = await WebAssembly.instantiate(await response.arrayBuffer(), { host: { emit: module.emit.bind(module) } });
    module.exports = instance.exports as unknown as Exports;
    return module;
  }

  /** Hands over one message, made of these parts. If it throws, the module can't be used again. */
  call(channel: number, parts: Uint8Array[]): { outputs: Output[]; waitSeconds: number } {
    const { exports } = this;
    try {
      // WebAssembly's integers arrive signed.
      let next = exports.reserve(parts.reduce((length, part) => length + part.length, 0)) >>> 0;
      for (const part of parts) {
        new Uint8Array(exports.memory.buffer).set(part, next);
        next += part.length;
      }
      const waitSeconds = exports.handle(channel, performance.now() / 1000, Date.now() / 1000);
      return { outputs: this.outputs.splice(0), waitSeconds };
    } catch (cause) {
      throw new Error(this.lastWords || String(cause), { cause });
    }
  }

  private emit(channel: number, start: number, length: number): void {
    const bytes = new Uint8Array(this.exports.memory.buffer, start >>> 0, length);
    if (channel === Channel.panic) this.lastWords = decoder.decode(bytes);
    else if (channel === Channel.json) this.outputs.push(JSON.parse(decoder.decode(bytes)) as Notice);
    else this.outputs.push({ type: 'bytes', channel, bytes: bytes.slice() });
  }
}
