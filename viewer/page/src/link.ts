// The socket to the native player.
import { type Frame, FrameReader } from './frame';

export type Input =
  | { type: 'frame' }
  | { type: 'steer'; x: number; y: number; run: boolean }
  | { type: 'say'; text: string }
  | { type: 'press'; key: string }
  | { type: 'seek'; time: number }
  | { type: 'step'; seconds: number }
  | { type: 'speed'; speed: number };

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
