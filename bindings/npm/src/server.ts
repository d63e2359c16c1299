// What a server says about itself, and the key that it knows this browser by.

/** The content of a server's `connect.json`. */
export interface ServerInfo {
  /** The version of the server's interface for browsers. */
  version: number;
  name: string | null;
  /** The fingerprint of the server's key. */
  key: string;
  hasPassword: boolean;
  /** Names the build of the server's own page. */
  build: string;
  webTransport: { port: number; certificateHashes: string[] } | null;
}

/** The version of that interface that this client speaks. */
export const VERSION = 1;
const TIMEOUT_MS = 10_000;
const KEY_BYTES = 32;

/** Gives the address that a server's routes are relative to. */
export function serverRoot(url: string | URL): URL {
  const { origin, pathname } = new URL(url);
  return new URL(pathname.endsWith('/') ? pathname : `${pathname}/`, origin);
}

/** Asks the server at this address, which is the one that it prints after `play at`, about itself. */
export async function describeServer(url: string | URL): Promise<ServerInfo> {
  const options = { cache: 'no-store', signal: AbortSignal.timeout(TIMEOUT_MS) } as const;
  const response = await fetch(new URL('connect.json', serverRoot(url)), options).catch((cause: unknown) => {
    throw new Error("the server can't be reached", { cause });
  });
  if (!response.ok) throw new Error(`the server can't be reached (HTTP ${response.status})`);
  const info = (await response.json().catch(() => null)) as ServerInfo | null;
  if (typeof info?.version !== 'number') throw new Error('there is no Whipcord server at this address');
  return info;
}

export const randomBytes = (): number[] => [...crypto.getRandomValues(new Uint8Array(KEY_BYTES))];

export const fromHex = (hex: string): number[] => (hex.match(/../g) ?? []).map((pair) => parseInt(pair, 16));

/**
 * Gives the player's private key for this server, and makes one at the first visit. Each address has its own, so a
 * server gains nothing by passing on another's challenge.
 */
export function keyFor(root: URL): number[] {
  const [name, fresh] = [`whipcord/1/key/${root.href}`, randomBytes()];
  try {
    const stored = localStorage.getItem(name) ?? '';
    if (/^[0-9a-f]{64}$/.test(stored)) return fromHex(stored);
    localStorage.setItem(name, fresh.map((byte) => byte.toString(16).padStart(2, '0')).join(''));
  } catch {
    // A browser that forbids storage plays as somebody new at each visit.
  }
  return fresh;
}
