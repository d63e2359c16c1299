// The WebSocket to the bridge in the whipcord process.
import { type Frame, FrameReader, type PageMessage } from 'whipcord-client';

export type Send = (message: PageMessage) => void;

export interface Listener {
  onFrame(frame: Frame): void;
  /** A frame that was asked for is long overdue. It may still come. */
  onSilence(): void;
  onClose(): void;
}

/** Silence is counted in checks and not in time, so that a page that was itself held up doesn't blame the bridge. */
const CHECK_MS = 250;
const SILENT_CHECKS = 6;

/** Connects, and asks for the first frame. Each later one has to be asked for. */
export function connect(listener: Listener): Send {
  const socket = new WebSocket(new URL('socket', location.href).href.replace(/^http/, 'ws'));
  const reader = new FrameReader();
  /** The checks since a frame was asked for, or null if none is awaited. */
  let checks: number | null = null;
  const send: Send = (message) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    if (message.type === 'frame') checks = 0;
    socket.send(JSON.stringify(message));
  };
  setInterval(() => checks !== null && ++checks === SILENT_CHECKS && listener.onSilence(), CHECK_MS);
  socket.binaryType = 'arraybuffer';
  socket.onopen = () => send({ type: 'frame' });
  socket.onmessage = (message: MessageEvent<ArrayBuffer>) => {
    checks = null;
    listener.onFrame(reader.read(message.data));
  };
  socket.onclose = () => listener.onClose();
  return send;
}
