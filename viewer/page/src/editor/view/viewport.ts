// The 3D view: it asks the WebAssembly for each frame, draws it, and turns clicks into selections.
import { batch, effect, type Signal } from '@preact/signals';
import { Box3, type Ray, Raycaster, Vector2, Vector3 } from 'three';
import type { Triple } from 'whipcord-client';
import { Stage } from '../../scene/stage';
import type { ReadFile } from '../../source';
import { make, messageOf } from '../../ui/dom';
import { drafts } from '../changes';
import { type PictureRequest, post, readFile, showError } from '../host';
import { seek, seeks } from '../playback';
import { type FrameInfo, type Ids, preview } from '../preview';
import * as store from '../store';
import { EditorCamera } from './camera';
import { CLICK_PIXELS, Gizmo } from './gizmo';
import { Guides } from './guides';
import { handlesOf } from './handles';
import { Things } from './picking';
import { WorldRenderer } from './renderer';

/** After a change, the view runs on for this many seconds while ropes and cloth settle. Then it rests. */
const SETTLING_SECONDS = 8;
/** An effect's label takes about this long to fade. */
const FADING_SECONDS = 1.2;
/** A picture waits until no file has been read for this long, so that it shows the models. */
const QUIET_MS = 400;

/** Leaves a signal alone if its new value says the same, so that no panel is drawn again for nothing. */
function update<T>(signal: Signal<T>, value: T): void {
  if (JSON.stringify(signal.peek()) !== JSON.stringify(value)) signal.value = value;
}

export class Viewport {
  readonly area = make('div', 'area');
  readonly camera: EditorCamera;
  private readonly canvas = this.area.appendChild(document.createElement('canvas'));
  private readonly stage: Stage;
  private readonly gizmo: Gizmo;
  private readonly guides: Guides;
  private world?: WorldRenderer;
  private things?: Things;
  private ids: Ids = { characters: {}, objects: {}, ropes: {} };
  private size: [number, number] = [1, 1];
  private trail: Triple[] = [];
  private staging: Promise<void> = Promise.resolve();
  private readAt = 0;
  private drawnAt = 0;
  private secondsLeft = 0;
  private isRequested = false;

  constructor() {
    const context = this.canvas.getContext('webgl2', { antialias: true, alpha: false });
    if (!context) throw new Error('This browser offers no WebGL 2. Turn on its hardware acceleration, or open this address in another.');
    this.stage = new Stage(this.canvas, context, () => this.size);
    this.area.addEventListener('pointerdown', (down) => this.watchClick(down));
    this.camera = new EditorCamera(this.area, () => this.redraw());
    this.gizmo = new Gizmo(this.stage.scene, this.camera.lens, this.area, (event) => this.rayAt(event), () => this.redraw());
    this.area.addEventListener('pointerdown', () => (this.camera.orbit.enabled = !this.gizmo.isDragging));
    addEventListener('pointerup', () => (this.camera.orbit.enabled = true), true);
    this.guides = new Guides(this.stage.scene);
    this.area.append(Object.assign(make('div', ''), { id: 'labels' }), this.gizmo.dots);
    this.canvas.addEventListener('webglcontextrestored', () => this.redraw());
  }

  get isDragging(): boolean {
    return this.gizmo.isDragging;
  }

  /** Call it once the page has the view's elements. */
  start(): void {
    const read: ReadFile = (resource, path) => {
      this.readAt = Infinity;
      return readFile(resource, path).finally(() => {
        this.readAt = performance.now();
        this.wake(FADING_SECONDS);
      });
    };
    this.world = new WorldRenderer(this.stage, this.camera.lens, () => this.size, read, ({ path }, problems) => {
      if (problems.length > 0) showError(`${store.fileName(path)} ${problems.join(', and ')}`);
      this.wake(FADING_SECONDS);
    });
    new ResizeObserver(() => {
      this.size = [Math.max(this.area.clientWidth, 1), Math.max(this.area.clientHeight, 1)];
      this.redraw();
    }).observe(this.area);

    let staged = '';
    effect(() => {
      const [{ revision, files }, drops] = [store.state.value, store.test.value === 'drop'];
      const request = JSON.stringify({ clip: store.browsedClip.value, drops });
      const key = `${files.stage} ${request} ${drops && revision}`;
      if (key === staged) return;
      staged = key;
      // A stage that is no longer wanted when its turn comes is never made.
      this.staging = this.staging.then(() => (key === staged ? this.restage(request) : undefined));
    });
    effect(() => {
      void [store.state.value, drafts.value, seeks.value, store.mode.value, store.test.value];
      this.wake(SETTLING_SECONDS);
    });
    effect(() => {
      void [store.selection.value, store.tool.value, ...Object.values(store.shows).map(({ value }) => value)];
      this.redraw();
    });
  }

  cancelDrag(): boolean {
    return this.gizmo.cancel();
  }

  /** Shows all of the selection, or else all of the scene. */
  frameSelection(): void {
    const own = store.selection.peek();
    const selected = own && own.kind !== 'crack' && this.things?.boundsOf(own);
    const everything = new Box3().setFromPoints(this.trail.map((point) => new Vector3(...point)));
    for (const thing of this.things?.all() ?? []) everything.union(this.things?.boundsOf(thing) ?? new Box3());
    if (!(selected || everything).isEmpty()) this.camera.frame(selected || everything);
  }

  async takePicture({ time, view }: PictureRequest): Promise<object> {
    if (time !== null) seek(time);
    if (view) this.camera.look(view);
    await this.staging;
    // A hidden page gets no animation frames, so these are drawn by hand.
    for (this.draw(0); performance.now() - this.readAt < QUIET_MS; this.draw(0)) await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    const { width, height } = this.canvas;
    return { width, height, time: store.time.peek(), png: this.canvas.toDataURL('image/png').split(',')[1] };
  }

  private async restage(request: string): Promise<void> {
    store.pending.value++;
    try {
      const { ids, problems } = preview.load(await (await post('stage', request)).arrayBuffer());
      [this.ids, store.stageProblems.value, store.isAnimalClip.value] = [ids, problems, 'animal' in ids.characters];
    } catch (error) {
      store.stageProblems.value = [messageOf(error)];
    }
    store.pending.value--;
    this.wake(SETTLING_SECONDS);
  }

  private rayAt({ clientX, clientY }: PointerEvent): Ray {
    const { left, top, width, height } = this.area.getBoundingClientRect();
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height), this.camera.lens);
    return caster.ray;
  }

  private watchClick(down: PointerEvent): void {
    const onUp = (up: PointerEvent): void => {
      const isClick = down.button === 0 && Math.hypot(up.x - down.x, up.y - down.y) < CLICK_PIXELS;
      if (isClick && !this.gizmo.isDragging) store.select(this.things?.pick(this.rayAt(up)) ?? null);
    };
    addEventListener('pointerup', onUp, { once: true, capture: true });
  }

  /** Draws for at least this many seconds of the simulation. */
  private wake(seconds: number): void {
    this.secondsLeft = Math.max(this.secondsLeft, seconds);
    this.redraw();
  }

  private redraw(): void {
    if (this.isRequested) return;
    this.isRequested = true;
    this.drawnAt ||= performance.now();
    requestAnimationFrame(() => {
      const now = performance.now();
      const seconds = (now - this.drawnAt) / 1000;
      [this.isRequested, this.drawnAt] = [false, now];
      this.secondsLeft -= seconds;
      try {
        if (this.draw(seconds)) this.redraw();
        else if (!this.isRequested) this.drawnAt = 0;
      } catch (error) {
        showError(error);
      }
    });
  }

  /** Returns whether anything is still moving. */
  private draw(seconds: number): boolean {
    const [mode, test, selection, project] = [store.mode.peek(), store.test.peek(), store.selection.peek(), store.project.peek()];
    const shakes = test === 'swing' && selection?.kind === 'rope' ? selection.name : undefined;
    const { info, frame } = preview.frame({ seconds, holdsStill: mode === 'Bones', swings: test === 'swing' && !shakes, shakes });
    const world = frame?.world;
    if (!world || !this.world) return false;
    this.camera.update(seconds, this.size[0] / this.size[1]);
    this.world.update(world, frame.news);
    const { skeleton } = this.world;
    if (!skeleton) return false;
    this.take(info, skeleton.joints.map(({ name }) => name));

    const things = (this.things = new Things(world, this.ids, this.world.props, skeleton));
    const character = things.figure('character');
    const showsAnimation = mode !== 'Props' && mode !== 'Textures' && !test;
    this.guides.draw({
      skeleton,
      figure: mode === 'Bones' ? character : undefined,
      ghosts: mode === 'Bones' && store.shows.ghosts.peek() ? info.ghosts : [],
      trail: showsAnimation && store.shows.trail.peek() ? this.trail : [],
      crack: showsAnimation && !store.browsedClip.peek() ? store.state.peek().check?.landing?.at : undefined,
      box: selection && ['object', 'rope', 'target'].includes(selection.kind) ? things.boundsOf(selection) : undefined,
      hasGrid: store.shows.grid.peek(),
    });
    this.gizmo.update([...handlesOf(character, skeleton, (name) => things.object(name)?.prop)], this.size);
    [this.stage.hour, this.stage.hasFloor] = [project.sky?.hour ?? null, store.shows.floor.peek()];
    this.stage.render(this.camera.lens, this.camera.orbit.target, this.camera.distance);

    if (store.isPlaying.peek() || test) this.secondsLeft = Math.max(this.secondsLeft, FADING_SECONDS);
    const isSimulated = world.ropes.length + world.cloths.length > 0 || character?.held?.source === 'physics';
    const isWindy = isSimulated && (project.sky?.wind ?? []).some(Boolean);
    if (!isSimulated) this.secondsLeft = Math.min(this.secondsLeft, FADING_SECONDS);
    return isWindy || this.secondsLeft > 0;
  }

  private take(info: FrameInfo, joints: string[]): void {
    this.trail = info.trail ?? this.trail;
    for (const path of info.wanted) {
      void readFile('', path).then(async (file) => {
        if (file) preview.addFile(path, await file.arrayBuffer());
        this.wake(SETTLING_SECONDS);
      }).catch(showError);
    }
    batch(() => {
      if (store.isPlaying.peek()) store.time.value = info.time;
      store.length.value = info.length;
      update(store.shownKey, info.key);
      update(store.shownHeld, info.holds);
      update(store.jointNames, joints);
    });
  }
}
