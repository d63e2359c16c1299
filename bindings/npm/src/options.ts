// What a game tells its client, and what it hears back.
import type { Triple } from './messages.js';
import type { ServerInfo } from './server.js';
import type { TransportName } from './transport.js';

/** Who joins. The player's identity is a key in the browser's storage, whatever their name. */
export interface Credentials {
  /** 1 to 32 characters. */
  name: string;
  password?: string;
  /** For the server's `playerConnecting` handlers to check. */
  token?: string;
}

/** Why the player is out. */
export interface Ending {
  /**
   * For a program to decide by: `Kicked`, `Banned`, `Refused`, `Password`, `Full`, `RateLimited`, `Version`,
   * `ShuttingDown`, `ConnectionLost`, `TooSlow`, `BadMessage` or `Other`. After `Crashed`, the client can't be used again.
   */
  code: string;
  /** For the player. A server's owner may have written it, so show it as plain text. */
  text: string;
}

/** In metres, seconds and degrees. The world is z-up, and a heading of 0 faces +y. */
export interface Movement {
  position: Triple;
  velocity: Triple;
  heading: number;
}

/** Carries messages to a worker that runs the server's client scripts. */
export interface ScriptHost {
  send(bytes: Uint8Array): void;
  stop(): void;
}

export interface ClientOptions {
  /** The address that the server prints after `play at`. */
  url: string | URL;
  /** Uses only this transport. The default is WebTransport if it connects, and otherwise WebSocket. */
  transport?: TransportName;
  /** Where this package's `client.wasm` is, if it is not beside the package's JavaScript. */
  wasm?: string | URL;
  /** Makes a host for client scripts, whose answers go to `onMessage`. Without it they don't run. */
  scripts?: (onMessage: (bytes: Uint8Array) => void) => ScriptHost;
  /** Is asked before each connection. It refuses the server by returning a reason. */
  checkServer?: (info: ServerInfo) => string | undefined;
  /** The player is in the world, at first or after a reconnection. */
  onReady?: () => void;
  /** The player is out, and the client won't reconnect by itself. */
  onEnd?: (ending: Ending) => void;
  /** A server script has called `player.emit` or `Events.broadcast`. */
  onEvent?: (name: string, payload: unknown) => void;
  /** The server has spawned or teleported the player. A game that calls `move` must go on from here. */
  onPlaced?: (position: Triple, heading: number) => void;
}
