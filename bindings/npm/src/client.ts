// The client that a game uses. It carries out what the WebAssembly asks for, and has no logic of its own.
import { Connection, type Core } from './connection.js';
import { type Frame, FrameReader, type PageMessage } from './frame.js';
import { type Bytes, Channel, type Command, Module, type Output, encodeCommand } from './module.js';
import type { ClientOptions, Credentials, Movement } from './options.js';
import { keyFor, serverRoot } from './server.js';
import { FileStore } from './store.js';
import type { TransportName } from './transport.js';

const bytesOn = (outputs: Output[], channel: number): Bytes[] =>
  outputs.flatMap((output) => (output.type === 'bytes' && output.channel === channel ? [output.bytes] : []));

/** Loads a client and joins. It resolves once the player is in the world, and rejects with an `Ending` as the error's cause. */
export function connect(options: ClientOptions & Credentials): Promise<Client> {
  return new Promise((resolve, reject) => {
    const loading: Promise<Client> = Client.load({
      ...options,
      onReady() {
        resolve(loading);
        options.onReady?.();
      },
      onEnd(ending) {
        reject(new Error(ending.text, { cause: ending }));
        options.onEnd?.(ending);
      },
    });
    loading.then((client) => client.join(options)).catch(reject);
  });
}

/** A player's connection to a server. It reconnects by itself, and stays connected while the page is hidden. */
export class Client {
  /** How long the last frame's poses and ropes took to compute. */
  poseMs = 0;
  private readonly root: URL;
  private readonly store: FileStore;
  private readonly frames = new FrameReader();
  /** What the WebAssembly has asked for, in order. Carrying out one thing may add more. */
  private readonly pending: Output[] = [];
  private isBusy = false;
  private connection?: Connection;
  private playerKey?: number[];
  private timer?: number;
  private crash?: Error;
  private readonly core: Core = {
    command: (command) => this.command(command),
    receive: (channel, bytes) => this.call(channel, bytes),
    unseal: (id, container) => {
      const outputs = this.call(Channel.file, new TextEncoder().encode(id), container);
      return outputs.some(({ type }) => type === 'damaged') ? undefined : new Blob(bytesOn(outputs, Channel.file));
    },
  };

  private constructor(private readonly module: Module, private readonly options: ClientOptions) {
    this.root = serverRoot(options.url);
    this.store = new FileStore(this.root);
  }

  /** Loads the WebAssembly, without joining yet. */
  static async load(options: ClientOptions): Promise<Client> {
    return new Client(await Module.load(options.wasm ?? new URL('./client.wasm', import.meta.url)), options);
  }

  /** The transport of the current connection. */
  get transport(): TransportName | undefined {
    return this.connection?.transport?.name;
  }

  /** Joins, or joins again. The frames' panels, `onReady` and `onEnd` say how it goes. */
  join({ name, password, token }: Credentials): void {
    this.playerKey ??= keyFor(this.root);
    this.command({ type: 'join', credentials: { name, password, token, key: this.playerKey }, title: this.root.host });
  }

  leave(): void {
    this.command({ type: 'leave' });
  }

  /** Gives what to draw now. Chat, effects, the skeleton and changes to props each come in one frame only. */
  frame(): Frame {
    const started = performance.now();
    this.command({ type: 'pose' });
    this.poseMs = performance.now() - started;
    const [bytes] = bytesOn(this.command({ type: 'page', message: { type: 'frame' } }), Channel.frame);
    if (!bytes) throw new Error('the client has crashed', { cause: this.crash });
    return this.frames.read(bytes.buffer);
  }

  /** Walks or runs in this direction along the floor, until it is called with zeros. */
  steer(x: number, y: number, run = false): void {
    this.send({ type: 'steer', x, y, run });
  }

  /** Jumps, if the player stands on something. */
  jump(): void {
    this.send({ type: 'jump' });
  }

  /** Reports a key going down or up, for client scripts and for the prompt in reach. */
  key(key: string, isDown: boolean): void {
    this.send({ type: 'key', key, isDown });
  }

  /** Chooses an item of a menu, counted from 0. `menu` is the id of the widget's item. */
  choose(menu: number, index: number): void {
    this.send({ type: 'choose', menu, index });
  }

  /** Moves the player, as far as a lock allows, in place of `steer`. Call it in each frame in which they move. */
  move(movement: Movement): void {
    this.command({ type: 'move', ...movement });
  }

  /** Sends a line of chat. One that starts with `/` is a command. */
  say(text: string): void {
    this.send({ type: 'say', text });
  }

  /** Sends an event to the scripts' `Events.fromClient` handlers. It throws if the event is too large. */
  emit(name: string, payload: unknown = null): void {
    this.command({ type: 'emit', name, payload });
  }

  /** Takes any input that Whipcord's own page has. */
  send(message: PageMessage): void {
    this.command({ type: 'page', message });
  }

  /** Gives a resource's file, or `null` if the resource has no such file. Paths are case-insensitive. */
  async readFile(resource: string, path: string): Promise<Blob | null> {
    const file = this.command({ type: 'find', resource, path }).find((output) => output.type === 'found')?.file;
    return file && this.connection ? this.connection.downloads.read(file) : null;
  }

  private command(command: Command): Output[] {
    const outputs = this.call(Channel.json, encodeCommand(command));
    const rejection = outputs.find((output) => output.type === 'rejected');
    if (rejection) throw new RangeError(rejection.text);
    return outputs;
  }

  private call(channel: number, ...parts: Uint8Array[]): Output[] {
    if (this.crash) return [];
    clearTimeout(this.timer);
    let outputs: Output[];
    try {
      const answer = this.module.call(channel, parts);
      if (answer.waitSeconds < Infinity) this.timer = setTimeout(() => this.command({ type: 'tick' }), Math.ceil(answer.waitSeconds * 1000));
      outputs = answer.outputs;
    } catch (error) {
      this.crash = error as Error;
      outputs = [{ type: 'hangUp' }, { type: 'ended', code: 'Crashed', text: `the client has crashed: ${this.crash.message}` }];
    }
    for (const output of outputs) this.pending.push(output);
    if (!this.isBusy) this.carryOutPending();
    return outputs;
  }

  private carryOutPending(): void {
    this.isBusy = true;
    try {
      for (const output of this.pending) this.carryOut(output);
    } finally {
      [this.isBusy, this.pending.length] = [false, 0];
    }
  }

  /** The game's callbacks run afterwards, so that an error in one can't lose what is still pending. */
  private carryOut(output: Output): void {
    const { options, connection } = this;
    switch (output.type) {
      case 'bytes':
        if (output.channel <= Channel.scripts) connection?.send(output.channel, output.bytes);
        return;
      case 'connect':
        this.connection = new Connection(this.root, options, this.store, this.core);
        return;
      case 'hangUp':
        this.connection = undefined;
        return connection?.close();
      case 'files':
        return void connection?.downloads.sync(
          output.files,
          (progress) => this.command({ type: 'download', ...progress }),
          (failure) => this.command({ type: 'downloaded', failure }),
        );
      case 'read': {
        // The WebAssembly keeps the content as it passes through, and reports a failure itself.
        const done = (): unknown => this.connection === connection && this.command({ type: 'wasRead', id: output.file.id });
        return void connection?.downloads.read(output.file).then(done, done);
      }
      case 'ready': return queueMicrotask(() => options.onReady?.());
      case 'ended': return queueMicrotask(() => options.onEnd?.({ code: output.code, text: output.text }));
      case 'event': return queueMicrotask(() => options.onEvent?.(output.name, output.payload));
      case 'placed': return queueMicrotask(() => options.onPlaced?.(output.position, output.heading));
    }
  }
}
