// Plays through the bridge in a whipcord process, which has the client.
import { FrameReader } from 'whipcord-client';
import { Game } from './game';
import type { View } from './scene/view';
import type { ReadFile, Send } from './source';
import { setData } from './ui/dom';
import type { Screen } from './ui/screen';

/** Silence is counted in checks and not in time, so that a page that was itself held up doesn't blame the bridge. */
const CHECK_MS = 250;
const SILENT_CHECKS = 6;

const readFile: ReadFile = async (resource, path) => {
  const response = await fetch(['files', resource, ...path.split('/')].map(encodeURIComponent).join('/'));
  if (response.ok) return response.blob();
  if (response.status === 404) return null;
  throw new Error(response.status === 413 ? 'it is too large' : `it can't be read (HTTP ${response.status})`);
};

/** Connects, and asks for one frame at a time. */
export function playThroughBridge(view: View, screen: Screen): void {
  const socket = new WebSocket(new URL('socket', location.href).href.replace(/^http/, 'ws'));
  const reader = new FrameReader();
  /** The checks since a frame was asked for, or null if none is awaited. */
  let checks: number | null = null;
  const send: Send = (message) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    if (message.type === 'frame') checks = 0;
    socket.send(JSON.stringify(message));
  };
  const game = new Game(view, screen, send, readFile);
  setData('transport', 'bridge');
  screen.onRejoin = () => send({ type: 'rejoin' });
  setInterval(() => checks !== null && ++checks === SILENT_CHECKS && screen.stall(), CHECK_MS);
  socket.binaryType = 'arraybuffer';
  socket.onopen = () => send({ type: 'frame' });
  socket.onclose = () => screen.lose();
  socket.onmessage = (message: MessageEvent<ArrayBuffer>) => {
    const frame = reader.read(message.data);
    checks = null;
    game.receive(frame);
    // A hidden page gets no animation frames, and so asks for nothing.
    requestAnimationFrame(() => {
      // Ask first, so that the bridge prepares the next frame while this one is drawn.
      send({ type: 'frame' });
      game.draw(frame);
    });
  };
}
