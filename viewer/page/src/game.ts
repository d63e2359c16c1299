// Shows frames, and turns the player's input into messages.
import { Vector3 } from 'three';
import type { Frame, PageMessage, Panel, Presentation, Prompt, World } from 'whipcord-client';
import { Mixer } from './audio/mixer';
import { Aiming } from './input/aiming';
import { Gamepads } from './input/gamepads';
import { Keyboard } from './input/keyboard';
import { Keys } from './input/keys';
import { watchStick } from './input/stick';
import { Walking } from './input/walking';
import type { View } from './scene/view';
import type { ReadFile, Send } from './source';
import { Chat } from './ui/chat';
import { element } from './ui/dom';
import { Hints } from './ui/hints';
import { Hud } from './ui/hud';
import { Inspector } from './ui/inspector';
import { MENU_KEYS, Menus } from './ui/menus';
import type { Screen } from './ui/screen';
import { Transport } from './ui/transport';
import { Widgets } from './ui/widgets';
import { WebViews } from './web/views';

export class Game {
  readonly inspector = new Inspector();
  private readonly hud = new Hud();
  private readonly walking: Walking;
  private readonly keyboard: Keyboard;
  private readonly gamepads: Gamepads;
  private readonly aiming: Aiming;
  private readonly chat: Chat;
  private readonly hints: Hints;
  private readonly menus: Menus;
  private readonly widgets: Widgets;
  private readonly webViews: WebViews;
  private readonly mixer: Mixer;
  private readonly transport: Transport;
  private latest?: Panel;
  private prompts: Prompt[] = [];
  /** The last message of each type that is sent only when it changes. */
  private readonly sent = new Map<string, string>();

  constructor(private readonly view: View, private readonly screen: Screen, private readonly send: Send, readFile: ReadFile) {
    view.readFile = readFile;
    view.onModel = (file, problems) => this.inspector.log.setModelProblems(file, problems);
    const keys = new Keys(send);
    const jump = (): void => void (this.walking.isDisabled || send({ type: 'jump' }));
    [this.walking, this.menus] = [new Walking(send), new Menus(send)];
    this.keyboard = new Keyboard(keys, this.walking, element('view'));
    this.gamepads = new Gamepads(keys, this.walking, view.orbit, this.menus, jump);
    this.aiming = new Aiming(element('view'), view.orbit, send);
    [this.chat, this.hints, this.transport] = [new Chat(send), new Hints(keys), new Transport(send)];
    [this.widgets, this.webViews, this.mixer] = [new Widgets(this.menus), new WebViews(send, readFile, view.onModel), new Mixer(readFile, view.onModel)];
    watchStick(this.walking);
    element('jump').onpointerdown = jump;
    this.keyboard.shortcuts
      .set('enter', () => this.chat.open(''))
      .set('t', () => this.chat.open(''))
      .set('/', () => this.chat.open('/'))
      .set('i', () => this.inspector.toggle())
      .set('space', () => (this.latest?.playback ? this.transport.toggle() : jump()))
      .set(',', () => this.transport.step(-1))
      .set('.', () => this.transport.step(1));
    MENU_KEYS.forEach((key, index) => this.keyboard.shortcuts.set(key, () => this.menus.choose(index)));
  }

  /** Shows all of a frame but its world. */
  receive({ panel, news, world }: Frame): void {
    this.latest = panel;
    this.keyboard.bound = [...panel.keys, ...this.prompts.map(({ key }) => key)];
    news.chat.forEach((line) => this.chat.add(line));
    news.log.forEach((line) => this.inspector.log.add(line));
    news.notifications.forEach((text) => this.hud.notify(text));
    this.hud.show(panel);
    this.hints.show(panel, this.prompts);
    // Without a world, or with that of a new connection, nothing of the last one may go on.
    if (!world || world.skeleton) {
      this.mixer.stopWhere(() => true);
      this.widgets.hideBanner();
      this.view.shake.stop();
      this.webViews.closeWhere(() => true);
      if (document.pointerLockElement) document.exitPointerLock();
    }
    // Play starts only once a frame has been drawn.
    if (panel.status.state !== 'playing' || this.screen.isPlaying) this.screen.show(panel);
  }

  draw({ panel, news, world }: Frame): void {
    this.transport.show(panel.playback);
    if (!world) return;
    // A world with a skeleton is the first of a connection, whose player stands still.
    if (world.skeleton) {
      [this.walking, this.aiming].forEach((input) => input.sendAgain());
      this.sent.clear();
    }
    const { presentation } = world;
    if (presentation) this.view.items.update(presentation);
    this.walking.isDisabled = Boolean(presentation?.controls.disabled);
    this.gamepads.poll(this.hints.padKeys, panel.keys);
    this.view.draw(world, panel, news.effects, this.inspector.overlays);
    if (presentation) this.present(world, presentation, panel);
    this.walking.face(this.view.orbit.yaw);
    // The client knows the walls, so it is asked how much room they leave the camera.
    this.sendIfChanged({ type: 'camera', wish: this.view.orbit.wish });
    this.inspector.show(world, panel, this.view.cost);
    this.hud.count(world.figures.filter(({ traits }) => !traits?.isNpc).length);
    this.screen.show(this.latest ?? panel);
  }

  private present({ figures, own }: World, presentation: Presentation, panel: Panel): void {
    const { items, origin, orbit: { camera, target } } = this.view;
    this.mixer.update(presentation.cues, items, target.clone().add(origin), camera, (id) => this.view.positionOf(id));
    this.widgets.update(items, presentation);
    this.webViews.update(items, presentation);
    this.prompts = items.all('prompt').filter(({ id }) => presentation.prompts.includes(id)).map(({ value }) => value);
    this.chat.completion.commands = items.all('command').map(({ value }) => value);
    this.chat.completion.players = figures.filter(({ traits }) => !traits?.isNpc).map(({ name }) => name);
    this.aiming.update(panel, this.view.positionOf(own) ?? origin, this.menus.isOpen || this.webViews.hasFocus);

    const axis = (x: number, y: number, z: number): [number, number, number] => new Vector3(x, y, z).applyQuaternion(camera.quaternion).toArray();
    const position = camera.position.clone().add(origin).toArray();
    this.sendIfChanged({ type: 'look', position, forward: axis(0, 0, -1), up: axis(0, 1, 0), fov: camera.fov, aspect: camera.aspect });
  }

  private sendIfChanged(message: PageMessage): void {
    const text = JSON.stringify(message);
    if (text !== this.sent.get(message.type)) this.send(message);
    this.sent.set(message.type, text);
  }
}
