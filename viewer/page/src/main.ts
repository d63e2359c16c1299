// The page draws and takes input. Its frames come from a client in the page itself, or from a native one through a bridge.
import { describeServer } from 'whipcord-client';
import { playThroughBridge } from './bridge';
import { playOnServer } from './online';
import { View } from './scene/view';
import { element, messageOf } from './ui/dom';
import { Screen } from './ui/screen';

async function start(view: View): Promise<void> {
  const root = new URL('.', location.href);
  const info = await describeServer(root);
  if ('isBridge' in info) playThroughBridge(view, screen);
  else await playOnServer(root, info, view, screen);
}

const screen = new Screen();
const canvas = element('view', HTMLCanvasElement);
const context = canvas.getContext('webgl2', { antialias: true, alpha: false, powerPreference: 'high-performance' });
canvas.addEventListener('webglcontextlost', () => screen.setContextLost(true));
canvas.addEventListener('webglcontextrestored', () => screen.setContextLost(false));
if (context) start(new View(canvas, context)).catch((error: unknown) => screen.offerReload('refused', 'Could not join', messageOf(error)));
else screen.end('unsupported', 'No 3D in this browser', 'It offers no WebGL 2.', 'Turn on its hardware acceleration, or open this address in another.');
