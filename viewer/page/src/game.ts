// Shows frames, and turns the player's input into messages.
import type { Frame, Panel } from 'whipcord-client';
import { Gamepads } from './input/gamepads';
import { Keyboard } from './input/keyboard';
import { watchStick } from './input/stick';
import { Walking } from './input/walking';
import type { View } from './scene/view';
import type { ReadFile, Send } from './source';
import { Chat } from './ui/chat';
import { element } from './ui/dom';
import { Hints } from './ui/hints';
import { Hud } from './ui/hud';
import { Inspector } from './ui/inspector';
import type { Screen } from './ui/screen';
import { Transport } from './ui/transport';

export class Game {
  readonly inspector = new Inspector();
  private readonly hud = new Hud();
  private readonly walking: Walking;
  private readonly keyboard: Keyboard;
  private readonly gamepads: Gamepads;
  private readonly chat: Chat;
  private readonly hints: Hints;
  private readonly transport: Transport;
  private latest?: Panel;
  private sentCamera = '';

  constructor(private readonly view: View, private readonly screen: Screen, private readonly send: Send, readFile: ReadFile) {
    this.walking = new Walking(send);
    this.keyboard = new Keyboard(send, this.walking, element('view'));
    this.gamepads = new Gamepads(send, this.walking, view.orbit);
    [this.chat, this.hints, this.transport] = [new Chat(send), new Hints(send), new Transport(send)];
    watchStick(this.walking);
    view.readFile = readFile;
    view.onModel = (file, problems) => this.inspector.log.setModelProblems(file, problems);
    this.keyboard.shortcuts
      .set('enter', () => this.chat.open(''))
      .set('t', () => this.chat.open(''))
      .set('/', () => this.chat.open('/'))
      .set('i', () => this.inspector.toggle())
      .set('space', () => (this.latest?.playback ? this.transport.toggle() : send({ type: 'jump' })))
      .set(',', () => this.transport.step(-1))
      .set('.', () => this.transport.step(1));
  }

  /** Shows all of a frame but its world. */
  receive({ panel, news }: Frame): void {
    this.latest = panel;
    this.keyboard.bound = panel.keys;
    news.chat.forEach((line) => this.chat.add(line));
    news.log.forEach((line) => this.inspector.log.add(line));
    news.notifications.forEach((text) => this.hud.notify(text));
    this.hud.show(panel);
    this.hints.show(panel);
    // Play starts only once a frame has been drawn.
    if (panel.status.state !== 'playing' || this.screen.isPlaying) this.screen.show(panel);
  }

  draw({ panel, news, world }: Frame): void {
    this.transport.show(panel.playback);
    if (!world) return;
    // A world with a skeleton is the first of a connection, whose player stands still.
    if (world.skeleton) this.walking.sendAgain();
    this.gamepads.poll(this.hints.keys);
    this.view.draw(world, panel, news.effects, this.inspector.overlays);
    this.walking.face(this.view.orbit.yaw);
    this.sendCamera();
    this.inspector.show(world, panel, this.view.cost);
    this.hud.count(world.figures.filter(({ traits }) => !traits?.isNpc).length);
    this.screen.show(this.latest ?? panel);
  }

  /** The client knows the walls, so it is asked how much room they leave the camera. */
  private sendCamera(): void {
    const { wish } = this.view.orbit;
    const wanted = JSON.stringify(wish);
    if (wanted !== this.sentCamera) this.send({ type: 'camera', wish });
    this.sentCamera = wanted;
  }
}
