// Supervises the worker that runs client scripts. The client's WebAssembly decides what it runs, and its messages are
// described in scripting/boundary/src/worker.rs.
import { type FromWorker, LANGUAGE_SETS, type LanguageSet, type ToWorker } from './messages';
import { Watchdog } from './watchdog';

const FROM_CLIENT = { stop: 0, start: 1, tick: 2 };
const TO_CLIENT = { output: 0, hung: 1, outOfMemory: 2, crashed: 3, unavailable: 4 };

export class ScriptWorker {
  private worker: Worker | undefined;
  /** Settles once the worker has been sent its module, so that ticks follow in order. */
  private started: Promise<void> = Promise.resolve();
  /** The last module is kept, so that replacing a worker downloads and compiles nothing. */
  private loaded: { languages: LanguageSet; module: WebAssembly.Module } | undefined;
  private readonly watchdog = new Watchdog((account) => this.die(TO_CLIENT.hung, account));

  /**
   * @param locate Gives the URL of one of the page's files.
   * @param onMessage Gets the messages for the client.
   */
  constructor(
    private readonly locate: (file: string) => string,
    private readonly onMessage: (bytes: Uint8Array) => void,
  ) {}

  /** Handles a message from the client. Nothing is downloaded before the first. */
  send(bytes: Uint8Array): void {
    if (bytes[0] === FROM_CLIENT.tick) return this.tick(bytes.slice(1));
    this.stop();
    if (bytes[0] === FROM_CLIENT.start) this.started = this.start(LANGUAGE_SETS[(bytes[1] ?? 0) - 1] ?? 'both', bytes.slice(2));
  }

  /** Ends the worker. The client may start another. */
  stop(): void {
    this.watchdog.stop();
    this.worker?.terminate();
    this.worker = undefined;
  }

  private async start(languages: LanguageSet, frame: Uint8Array): Promise<void> {
    const worker = (this.worker = new Worker(this.locate('scripts-worker.js'), { type: 'module', name: 'client scripts' }));
    const giveUp = (cause: string): void => {
      if (this.worker === worker) this.end([TO_CLIENT.unavailable], cause);
    };
    worker.onerror = () => giveUp("their worker didn't load");
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (this.worker === worker) this.hear(data);
    };
    try {
      const module = await this.load(languages);
      worker.postMessage({ kind: 'start', module, languages, frame } satisfies ToWorker);
    } catch (error) {
      giveUp(error instanceof Error ? error.message : String(error));
    }
  }

  private async load(languages: LanguageSet): Promise<WebAssembly.Module> {
    if (this.loaded?.languages === languages) return this.loaded.module;
    const response = await fetch(this.locate(`scripts-${languages}.wasm`));
    if (response.status === 404) throw new Error('this server was built without script engines for browsers, which need clang');
    if (!response.ok) throw new Error(`their engine didn't download (HTTP ${response.status})`);
    const module = await WebAssembly.compile(await response.arrayBuffer());
    this.loaded = { languages, module };
    return module;
  }

  private tick(frame: Uint8Array): void {
    const { worker } = this;
    void this.started.then(() => {
      if (!worker || this.worker !== worker) return;
      this.watchdog.start();
      worker.postMessage({ kind: 'tick', frame } satisfies ToWorker, [frame.buffer as ArrayBuffer]);
    });
  }

  private hear(message: FromWorker): void {
    switch (message.kind) {
      case 'output':
        return this.tell([TO_CLIENT.output], message.frame);
      case 'running':
        return this.watchdog.see(message);
      case 'batch':
        this.watchdog.stop();
        return this.tell([TO_CLIENT.output], message.frame);
      case 'crashed':
        return this.die(message.isOutOfMemory ? TO_CLIENT.outOfMemory : TO_CLIENT.crashed, message.account, message.cause);
    }
  }

  private die(how: number, account: number, cause = ''): void {
    this.end([how, account & 0xff, account >> 8], cause);
  }

  private end(header: number[], cause: string): void {
    this.stop();
    this.tell(header, new TextEncoder().encode(cause));
  }

  private tell(header: number[], body: Uint8Array): void {
    const bytes = new Uint8Array(header.length + body.length);
    bytes.set(header);
    bytes.set(body, header.length);
    this.onMessage(bytes);
  }
}
