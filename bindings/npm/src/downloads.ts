// Downloads a server's sealed files into the store, and reads them from it.
import type { Bytes, DownloadFailure, Progress, WantedFile } from './module.js';
import type { FileStore } from './store.js';

/** Gives a container's content, or `undefined` if it is not the listed file. */
export type Unseal = (id: string, container: Uint8Array) => Blob | undefined;

/** As many as the server sends at once. */
const LANES = 4;
const SILENCE_MS = 60_000;
const [NETWORK_FAILED, WRONG_CONTENT] = [0, 200];
/** The server has withdrawn or changed the file. The others are still worth having. */
const STALE = [404, 409];

/** The downloads of one connection. */
export class Downloads {
  private hasListed = false;
  private current?: AbortController;

  constructor(
    private readonly root: URL,
    private readonly store: FileStore,
    private readonly unseal: Unseal,
    private readonly ended: AbortSignal,
  ) {}

  /** Fetches the files that the store lacks. A later call, or the connection's end, cancels it without another callback. */
  async sync(files: WantedFile[], onProgress: (progress: Progress) => void, onDone: (failure?: DownloadFailure) => void): Promise<void> {
    this.current?.abort();
    const { signal } = (this.current = new AbortController());
    const isWanted = (): boolean => !signal.aborted && !this.ended.aborted;
    const missing = await this.findMissing(files);
    const progress = { doneBytes: 0, totalBytes: missing.reduce((total, { size }) => total + size, 0), filesLeft: missing.length };
    const count = (bytes: number): void => {
      progress.doneBytes += bytes;
      if (isWanted()) onProgress(progress);
    };
    count(0);

    let failure: DownloadFailure | undefined;
    const mayGoOn = (): boolean => isWanted() && (!failure || STALE.includes(failure.status));
    const lane = async (): Promise<void> => {
      for (let file; mayGoOn() && (file = missing.shift()); progress.filesLeft--, count(0)) {
        const result = await this.download(file, signal, count);
        if (typeof result === 'number' && mayGoOn()) failure = { id: file.id, status: result };
      }
    };
    await Promise.all(Array.from({ length: LANES }, lane));
    if (isWanted()) onDone(failure);
  }

  /** Gives a file's content. A file is checked each time that it is read, and downloaded again if it is damaged. */
  async read(file: WantedFile): Promise<Blob> {
    const stored = await this.open(file, await this.store.get(file.id));
    if (stored) return stored;
    const result = await this.download(file, this.ended, () => {});
    const content = result instanceof Blob && (await this.open(file, result));
    if (!content) throw new Error('it could not be downloaded');
    return content;
  }

  private async findMissing(files: WantedFile[]): Promise<WantedFile[]> {
    const [stored, listed] = [await this.store.ids(), new Set(files.map(({ id }) => id))];
    // Only on joining, because a resource that stops during play is likely to start again.
    if (!this.hasListed) await Promise.all([...stored].filter((id) => !listed.has(id)).map((id) => this.store.remove(id)));
    this.hasListed = true;
    const missing = [];
    for (const file of files) {
      if (!stored.has(file.id) || (file.isNeeded && !(await this.open(file, await this.store.get(file.id))))) missing.push(file);
    }
    return missing;
  }

  private async open({ id }: WantedFile, container: Blob | undefined): Promise<Blob | undefined> {
    const bytes = await container?.arrayBuffer().catch(() => undefined);
    return bytes && !this.ended.aborted ? this.unseal(id, new Uint8Array(bytes)) : undefined;
  }

  /** Stores and gives the file's container, or else gives the status of the failure. */
  private async download(file: WantedFile, cancelled: AbortSignal, onBytes: (count: number) => void): Promise<Blob | number> {
    const request = new AbortController();
    const abort = (): void => request.abort();
    for (const signal of [cancelled, this.ended]) signal.addEventListener('abort', abort, { signal: request.signal });
    let timer = setTimeout(abort, SILENCE_MS);
    try {
      const response = await fetch(new URL(file.url, this.root), { signal: request.signal });
      if (!response.ok || !response.body) return response.status;
      const [reader, chunks] = [response.body.getReader(), [] as Bytes[]];
      let size = 0;
      for (let chunk; size <= file.size && (chunk = (await reader.read()).value); size += chunk.length) {
        chunks.push(chunk);
        onBytes(chunk.length);
        clearTimeout(timer);
        timer = setTimeout(abort, SILENCE_MS);
      }
      const container = new Blob(chunks);
      if (size !== file.size || (file.isNeeded && !(await this.open(file, container)))) return WRONG_CONTENT;
      await this.store.put(file.id, container);
      return container;
    } catch {
      return NETWORK_FAILED;
    } finally {
      clearTimeout(timer);
      abort();
    }
  }
}
