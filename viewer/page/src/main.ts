// The page only draws and takes input. The world, and every pose in it, comes from the native player.
import type { Frame } from 'whipcord-client';
import { Keyboard } from './keyboard';
import { connect } from './socket';
import { View } from './scene/view';
import { Chat } from './ui/chat';
import { element } from './ui/dom';
import { Hints } from './ui/hints';
import { Hud } from './ui/hud';
import { Inspector } from './ui/inspector';
import { Screen } from './ui/screen';
import { Transport } from './ui/transport';

function start(view: View): void {
  const send = connect({ onFrame: receive, onSilence: () => screen.stall(), onClose: () => screen.lose() });
  const [keyboard, chat, hud, transport] = [new Keyboard(send, canvas), new Chat(send), new Hud(), new Transport(send)];
  const [inspector, hints] = [new Inspector(), new Hints(send)];
  let latest: Frame;
  view.onModel = (file, problems) => inspector.log.setModelProblems(file, problems);
  screen.onRejoin = () => send({ type: 'rejoin' });
  keyboard.shortcuts
    .set('enter', () => chat.open(''))
    .set('t', () => chat.open(''))
    .set('/', () => chat.open('/'))
    .set('i', () => inspector.toggle())
    .set('space', () => transport.toggle())
    .set(',', () => transport.step(-1))
    .set('.', () => transport.step(1));

  function receive(frame: Frame): void {
    const { panel, news } = (latest = frame);
    keyboard.bound = panel.keys;
    news.chat.forEach((line) => chat.add(line));
    news.log.forEach((line) => inspector.log.add(line));
    news.notifications.forEach((text) => hud.notify(text));
    hud.show(panel);
    hints.show(panel);
    // Play starts only once a frame has been drawn.
    if (panel.status.state !== 'playing' || screen.isPlaying) screen.show(panel);
    // A hidden page gets no animation frames, and so asks for nothing.
    requestAnimationFrame(() => draw(frame));
  }

  function draw({ panel, news, world }: Frame): void {
    // Ask first, so that the bridge prepares the next frame while this one is drawn.
    send({ type: 'frame' });
    transport.show(panel.playback);
    if (!world) return;
    view.draw(world, panel, news.effects, inspector.overlays);
    keyboard.face(view.orbit.yaw);
    inspector.show(world, panel, view.cost);
    hud.count(world.figures.length);
    screen.show(latest.panel);
  }
}

const screen = new Screen();
const canvas = element('view', HTMLCanvasElement);
const context = canvas.getContext('webgl2', { antialias: true, alpha: false, powerPreference: 'high-performance' });
canvas.addEventListener('webglcontextlost', () => screen.setContextLost(true));
canvas.addEventListener('webglcontextrestored', () => screen.setContextLost(false));
if (context) start(new View(canvas, context));
else screen.end('unsupported', 'No 3D in this browser', 'It offers no WebGL 2.', 'Turn on its hardware acceleration, or open this address in another.');
