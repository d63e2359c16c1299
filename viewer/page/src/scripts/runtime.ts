// Runs the script host's WebAssembly. Scripts are interpreted inside it, so they reach only what is imported here.
import { awakeClock } from './clock';
import { Heartbeat } from './heartbeat';
import type { FromWorker, LanguageSet, ToWorker } from './messages';

/** The functions of scripting/web. A module has only one of those that start a host. */
type Exports = Record<`start_${LanguageSet}`, () => void> & {
  memory: WebAssembly.Memory;
  input(length: number): number;
  tick(): void;
  lua_run_protected(call: number): void;
};

/**
 * How much of the module's own stack QuickJS may use, which is enough for about 470 nested calls. Each call takes more of
 * the browser's stack too, and overflowing that ends the worker. Chromium's has room for between 2 and 4 times this.
 */
const STACK_BYTES = 128 << 10;
/** What Lua throws. The error itself stays in Lua's state, so one object serves for all. */
const LUA_ERROR = new Error('a Lua error');

export class Runtime {
  private exports!: Exports;
  private hasCrashed = false;
  private readonly now = awakeClock();
  private readonly heartbeat: Heartbeat;

  constructor(private readonly post: (message: FromWorker) => void) {
    this.heartbeat = new Heartbeat(this.now, (running) => post({ kind: 'running', ...running }));
  }

  handle(message: ToWorker): void {
    if (this.hasCrashed) return;
    try {
      if (message.kind === 'start') {
        this.exports = new WebAssembly.Instance(message.module, this.imports()).exports as unknown as Exports;
      }
      const { frame } = message;
      this.heartbeat.beginTick();
      this.bytes(this.exports.input(frame.length), frame.length).set(frame);
      this.exports[message.kind === 'start' ? (`start_${message.languages}` as const) : 'tick']();
    } catch (error) {
      // The host was left in the middle of something, so it can't be used again.
      this.hasCrashed = true;
      const { account, isOutOfMemory } = this.heartbeat;
      this.post({ kind: 'crashed', account, isOutOfMemory, cause: error instanceof Error ? error.message : String(error) });
    }
  }

  /** WebAssembly passes an address above 2 GiB as a negative number. */
  private bytes(start: number, length: number): Uint8Array {
    return new Uint8Array(this.exports.memory.buffer, start >>> 0, length >>> 0);
  }

  private imports(): WebAssembly.Imports {
    const worker = {
      awake_ms: this.now,
      stack_bytes: () => STACK_BYTES,
      heartbeat: (serial: number, allowedMs: number, account: number, isOutOfMemory: number) =>
        this.heartbeat.beat(serial, allowedMs, account, isOutOfMemory !== 0),
      send: (start: number, length: number, isBatch: number) =>
        this.post({ kind: isBatch ? 'batch' : 'output', frame: this.bytes(start, length).slice() }),
      fail: (start: number, length: number) => {
        throw new Error(new TextDecoder().decode(this.bytes(start, length)));
      },
      utc_offset: (seconds: number) => -60 * new Date(seconds * 1000).getTimezoneOffset(),
      lua_throw: () => {
        throw LUA_ERROR;
      },
      lua_try: (call: number) => {
        try {
          this.exports.lua_run_protected(call);
        } catch (thrown) {
          if (thrown !== LUA_ERROR) throw thrown;
        }
      },
    };
    return { worker, env: { __rquickjs_host_now_us: () => Date.now() * 1000 } };
  }
}
