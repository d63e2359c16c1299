
declare namespace Whipcord {
  /** Adds nothing to a global type if the browser's declarations are loaded too. */
  type UnlessInBrowser<Ours> = typeof globalThis extends { onmessage: any } ? {} : Ours;
  interface cryptoApi {
    /** Fills a typed array of integers, of up to 65,536 bytes, with numbers that can't be guessed. */
    getRandomValues<T extends ArrayBufferView>(array: T): T;
  }
  interface TextEncoder {
    /** Writes as many whole characters as fit. */
    encodeInto(text: string, destination: Uint8Array): { read: number; written: number };
  }
  /** The error of the web's standards. Its `name` says what went wrong. */
  interface DOMException extends Error {
    readonly code: number;
  }
  interface DOMExceptionApi {
    new(message?: string, name?: string): DOMException;
  }
  interface EventInit {
    bubbles?: boolean;
    cancelable?: boolean;
    composed?: boolean;
  }
  /** What an `EventTarget` gives its listeners. It has nothing to do with `kcds.core.Events`. */
  interface Event {
    readonly type: string;
    readonly target: EventTarget | null;
    readonly currentTarget: EventTarget | null;
    readonly bubbles: boolean;
    readonly cancelable: boolean;
    readonly composed: boolean;
    readonly defaultPrevented: boolean;
    readonly eventPhase: number;
    readonly isTrusted: boolean;
    readonly timeStamp: number;
    composedPath(): EventTarget[];
    preventDefault(): void;
    stopImmediatePropagation(): void;
    stopPropagation(): void;
  }
  interface EventApi {
    new(type: string, init?: EventInit): Event;
  }
  /** An event that carries a value. */
  interface CustomEvent<Detail = any> extends Event {
    readonly detail: Detail;
  }
  interface CustomEventApi {
    new<Detail>(type: string, init?: EventInit & { detail?: Detail }): CustomEvent<Detail>;
  }
  type EventListener = { listen(event: Event): void }['listen'] | { handleEvent(event: Event): void };
  /** Something that has listeners. */
  interface EventTarget {
    addEventListener(type: string, listener: EventListener | null, options?: boolean | { capture?: boolean; once?: boolean; passive?: boolean; signal?: AbortSignal }): void;
    removeEventListener(type: string, listener: EventListener | null, options?: boolean | { capture?: boolean }): void;
    /** Calls the listeners, and returns false if one of them cancelled the event. */
    dispatchEvent(event: Event): boolean;
  }
  interface EventTargetApi {
    new(): EventTarget;
  }
  /** Tells `fetch`, or other work, to stop. */
  interface AbortSignal extends EventTarget {
    readonly aborted: boolean;
    readonly reason: any;
    onabort: ((event: Event) => any) | null;
    throwIfAborted(): void;
  }
  interface AbortSignalApi {
    [Symbol.hasInstance](value: unknown): value is AbortSignal;
    /** A signal that is aborted already. */
    abort(reason?: any): AbortSignal;
    /** A signal that is aborted as soon as one of these is. */
    any(signals: Iterable<AbortSignal>): AbortSignal;
    /** A signal that is aborted after `ms`, with a `TimeoutError`. */
    timeout(ms: number): AbortSignal;
  }
  /** Makes a signal, and aborts it. */
  interface AbortController {
    readonly signal: AbortSignal;
    abort(reason?: any): void;
  }
  interface AbortControllerApi {
    new(): AbortController;
  }
}

interface ErrorConstructor {
  /** Gives `target` a `stack`, which starts at the caller of `above`. */
  captureStackTrace(target: object, above?: Function): void;
}

/** Its paths start from the resource's folder. */
interface ImportMeta {
  url: string;
  filename: string;
  dirname: string;
  /** Whether the module is one of the manifest's scripts, and the one that started last. */
  main: boolean;
  resolve(request: string): string;
}

interface CustomEvent<T = any> extends Whipcord.UnlessInBrowser<Whipcord.Event> {
  readonly detail: T;
}

/** A deep copy of data. */
declare function structuredClone<T>(value: T, options?: { transfer?: ArrayBuffer[] }): T;

/** Decodes Base64 into text that has one character for each byte. */
declare function atob(text: string): string;

/** Encodes text that has one character for each byte as Base64. */
declare function btoa(text: string): string;
