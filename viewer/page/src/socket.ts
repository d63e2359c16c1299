// The WebSocket to the bridge in the whipcord process.
import { type Frame, FrameReader, type Input } from './frame';

export type Send = (input: Input) => void;

/** Connects, and asks for the first frame. Each later one has to be asked for. */
export function connect(onFrame: (frame: Frame) => void, onClose: () => void): Send {
  const socket = new WebSocket(new URL('socket', location.href).href.replace(/^http/, 'ws'));
  const reader = new FrameReader();
  const send: Send = (input) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(input));
  };
  socket.binaryType = 'arraybuffer';
  socket.onopen = () => send({ type: 'frame' });
  socket.onmessage = (message: MessageEvent<ArrayBuffer>) => onFrame(reader.read(message.data));
  socket.onclose = onClose;
  return send;
}
