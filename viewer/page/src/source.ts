// What the page needs from its client, whether that is in the page or behind a bridge.
import type { PageMessage } from 'whipcord-client';

export type Send = (message: PageMessage) => void;

/** Gives a resource's file, or null if there is none. */
export type ReadFile = (resource: string, path: string) => Promise<Blob | null>;
