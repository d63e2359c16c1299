// The two ways to a server. Neither looks inside what it carries.
import { type Bytes, Channel } from './module.js';
import { type ServerInfo, fromHex } from './server.js';

export type TransportName = 'webtransport' | 'websocket';

export interface Transport {
  readonly name: TransportName;
  /** A datagram is dropped if it would have to wait. */
  send(channel: number, bytes: Bytes): void;
  /** Starts receiving. `onClose` gets a code only if the server gave one. */
  listen(onBytes: (channel: number, bytes: Uint8Array) => void, onClose: (code: number | undefined, text: string) => void): void;
}

/** How long WebTransport may take while WebSocket could be tried instead. A network that drops UDP gives no other sign. */
const FALLBACK_MS = 1500;
const TIMEOUT_MS = 15_000;
/** How long a close may lag behind the end of the stream. */
const CLOSE_MS = 1000;
/** A browser keeps few datagrams unless it is told otherwise, and drops the rest whenever the page is busy. */
const WAITING_DATAGRAMS = 64;

const delay = (ms: number): Promise<undefined> => new Promise((resolve) => setTimeout(resolve, ms));

function within<T>(ms: number, work: Promise<T>): Promise<T> {
  return Promise.race([work, delay(ms).then(() => Promise.reject(new Error('it took too long')))]);
}

/** Opens the transport that is named, or else the better one that works. It is closed when `signal` aborts. */
export async function openTransport(root: URL, info: ServerInfo, only: TransportName | undefined, signal: AbortSignal): Promise<Transport> {
  if (only !== 'websocket') {
    try {
      return await openWebTransport(root, info, only ? TIMEOUT_MS : FALLBACK_MS, signal);
    } catch (cause) {
      if (only) throw new Error("the server can't be reached by WebTransport", { cause });
    }
  }
  return openSocket(root, signal).catch((cause: unknown) => {
    throw new Error("the server can't be reached by WebSocket", { cause });
  });
}

async function openSocket(root: URL, signal: AbortSignal): Promise<Transport> {
  signal.throwIfAborted();
  const socket = new WebSocket(new URL('play', root).href.replace(/^http/, 'ws'));
  socket.binaryType = 'arraybuffer';
  signal.addEventListener('abort', () => socket.close());
  await within(TIMEOUT_MS, new Promise((resolve, reject) => ([socket.onopen, socket.onclose] = [resolve, reject])));
  return {
    name: 'websocket',
    send(channel, bytes) {
      // `bufferedAmount` also counts what was written a moment ago, so a little is no sign of a slow link.
      const isStale = channel === Channel.datagram && socket.bufferedAmount > 256;
      if (socket.readyState === WebSocket.OPEN && !isStale) socket.send(bytes);
    },
    listen(onBytes, onClose) {
      socket.onmessage = ({ data }) => onBytes(Channel.stream, new Uint8Array(data instanceof ArrayBuffer ? data : []));
      socket.onclose = ({ code, reason }) => onClose(code, reason);
    },
  };
}

async function openWebTransport(root: URL, { webTransport }: ServerInfo, timeoutMs: number, signal: AbortSignal): Promise<Transport> {
  signal.throwIfAborted();
  if (!webTransport) throw new Error('the server offers none');
  const serverCertificateHashes = webTransport.certificateHashes.map((hex) => ({ algorithm: 'sha-256', value: new Uint8Array(fromHex(hex)) }));
  const session = new WebTransport(`https://${root.hostname}:${webTransport.port}/play`, { serverCertificateHashes });
  const closed = session.closed.catch(() => undefined);
  const close = (): void => {
    try {
      session.close();
    } catch {
      // Firefox refuses to close a session that is still connecting.
      session.ready.then(() => session.close(), () => {});
    }
  };
  signal.addEventListener('abort', close);
  try {
    const stream = await within(timeoutMs, session.ready.then(() => session.createBidirectionalStream()));
    // The standard has renamed both of these since browsers first had them.
    const datagrams = Object.assign(session.datagrams as WebTransportDatagramDuplexStream & { createWritable?(): WritableStream }, {
      incomingHighWaterMark: WAITING_DATAGRAMS,
      incomingMaxBufferedDatagrams: WAITING_DATAGRAMS,
    });
    const [streamWriter, datagramWriter] = [stream.writable.getWriter(), (datagrams.createWritable?.() ?? datagrams.writable).getWriter()];
    return {
      name: 'webtransport',
      send(channel, bytes) {
        const isDatagram = channel === Channel.datagram;
        if (isDatagram && (datagramWriter.desiredSize ?? 0) < -4) return;
        // A failure shows in `closed`.
        (isDatagram ? datagramWriter : streamWriter).write(bytes).catch(() => {});
      },
      listen(onBytes, onClose) {
        void readAll(datagrams.readable, (bytes) => onBytes(Channel.datagram, bytes));
        void readAll(stream.readable, (bytes) => onBytes(Channel.stream, bytes))
          .then(() => Promise.race([closed, delay(CLOSE_MS)]))
          .then((info) => onClose(info?.closeCode, info?.reason ?? ''));
      },
    };
  } catch (error) {
    close();
    throw error;
  }
}

/** Resolves when the stream ends, for whatever reason. */
async function readAll(stream: ReadableStream, onBytes: (bytes: Uint8Array) => void): Promise<void> {
  const reader = (stream as ReadableStream<Uint8Array>).getReader();
  for (;;) {
    const read = await reader.read().catch(() => undefined);
    if (!read?.value) return;
    onBytes(read.value);
  }
}
