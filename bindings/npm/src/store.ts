// Keeps one server's sealed files between visits. It uses IndexedDB, because plain HTTP has no Cache API.

const TABLE = 'containers';

/** Where the browser has no storage, or no room, files are kept in memory for this visit. */
export class FileStore {
  private readonly database: Promise<IDBDatabase>;
  private readonly unsaved = new Map<string, Blob>();

  constructor(root: URL) {
    this.database = new Promise((resolve, reject) => {
      const request = indexedDB.open(`whipcord/1/files/${root.href}`);
      request.onupgradeneeded = () => request.result.createObjectStore(TABLE);
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(new Error('IndexedDB is not available'));
    });
    this.database.catch(() => {});
  }

  async ids(): Promise<Set<string>> {
    const saved = await this.transact('readonly', (table) => table.getAllKeys());
    return new Set([...((saved ?? []) as string[]), ...this.unsaved.keys()]);
  }

  async get(id: string): Promise<Blob | undefined> {
    return this.unsaved.get(id) ?? this.transact('readonly', (table) => table.get(id) as IDBRequest<Blob | undefined>);
  }

  async put(id: string, container: Blob): Promise<void> {
    this.unsaved.set(id, container);
    if (await this.transact('readwrite', (table) => table.put(container, id))) this.unsaved.delete(id);
  }

  async remove(id: string): Promise<void> {
    this.unsaved.delete(id);
    await this.transact('readwrite', (table) => table.delete(id));
  }

  /** Gives `undefined` if it fails. A lack of room shows only when the transaction ends. */
  private async transact<T>(mode: IDBTransactionMode, ask: (table: IDBObjectStore) => IDBRequest<T>): Promise<T | undefined> {
    try {
      const transaction = (await this.database).transaction(TABLE, mode);
      const request = ask(transaction.objectStore(TABLE));
      await new Promise((resolve, reject) => ([transaction.oncomplete, transaction.onabort] = [resolve, reject]));
      return request.result;
    } catch {
      return undefined;
    }
  }
}
