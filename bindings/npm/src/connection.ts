// One attempt to reach a server, and all that ends with it: its transport, its downloads and its scripts' worker.
import { Downloads, type Unseal } from './downloads.js';
import { type Bytes, Channel, type Command } from './module.js';
import type { ClientOptions, ScriptHost } from './options.js';
import { VERSION, describeServer, randomBytes } from './server.js';
import type { FileStore } from './store.js';
import { type Transport, type TransportName, openTransport } from './transport.js';

/** The way into the WebAssembly. */
export interface Core {
  command(command: Command): void;
  receive(channel: number, bytes: Uint8Array): void;
  unseal: Unseal;
}

export class Connection {
  readonly downloads: Downloads;
  transport?: Transport;
  private readonly ended = new AbortController();
  private scripts?: ScriptHost;

  constructor(private readonly root: URL, private readonly options: ClientOptions, store: FileStore, private readonly core: Core) {
    this.downloads = new Downloads(root, store, core.unseal, this.ended.signal);
    void this.open(options.transport);
  }

  send(channel: number, bytes: Bytes): void {
    if (channel !== Channel.scripts) return this.transport?.send(channel, bytes);
    this.scripts ??= this.options.scripts?.((answer) => this.receive(Channel.scripts, answer));
    this.scripts?.send(bytes);
  }

  close(): void {
    this.ended.abort();
    this.scripts?.stop();
  }

  private async open(only: TransportName | undefined): Promise<void> {
    try {
      // It is asked each time, because a restart changes the server's certificate.
      const info = await describeServer(this.root);
      const mismatch = info.version === VERSION ? undefined : `the server speaks version ${info.version}, and this client version ${VERSION}`;
      const problem = this.options.checkServer?.(info) ?? mismatch;
      if (problem) return this.command({ type: 'unusable', text: problem });

      const { name } = (this.transport = await openTransport(this.root, info, only, this.ended.signal));
      let hasHeard = false;
      this.command({ type: 'opened', isSocket: name === 'websocket', seed: randomBytes() });
      this.transport.listen((channel, bytes) => {
        hasHeard = true;
        this.receive(channel, bytes);
      }, (code, text) => {
        // Some browsers and networks open a WebTransport session that then carries nothing.
        if (name === 'webtransport' && !only && !hasHeard && !code && !this.ended.signal.aborted) void this.open('websocket');
        else this.command({ type: 'closed', code: code === undefined ? code : Math.min(code, 0xffff), text });
      });
    } catch (error) {
      this.command({ type: 'closed', text: error instanceof Error ? error.message : String(error) });
    }
  }

  private command(command: Command): void {
    if (!this.ended.signal.aborted) this.core.command(command);
  }

  private receive(channel: number, bytes: Uint8Array): void {
    if (!this.ended.signal.aborted) this.core.receive(channel, bytes);
  }
}
