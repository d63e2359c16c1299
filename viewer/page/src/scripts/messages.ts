// What the page and its script worker say to each other. The frames are read and written in Rust.

export const LANGUAGE_SETS = ['js', 'lua', 'both'] as const;
/** The languages that a module has engines for. */
export type LanguageSet = (typeof LANGUAGE_SETS)[number];

export type ToWorker =
  | { kind: 'start'; module: WebAssembly.Module; languages: LanguageSet; frame: Uint8Array }
  | { kind: 'tick'; frame: Uint8Array };

/** Whose code the worker has begun to run, and how long that may take. */
export interface Running {
  /** The host's number for a resource, or 0 if no resource is known to be running. */
  account: number;
  allowedMs: number;
}

export type FromWorker =
  | { kind: 'output'; frame: Uint8Array }
  | ({ kind: 'running' } & Running)
  /** The output that ends a tick. */
  | { kind: 'batch'; frame: Uint8Array }
  | { kind: 'crashed'; account: number; isOutOfMemory: boolean; cause: string };

/** How long the host's own work between two calls may take. */
export const HOST_ALLOWANCE_MS = 30_000;
