// Draws a frame. Everything in the scene is measured from the frame's origin, and z is up.
import { Vector3 } from 'three';
import type { Effect, Figure, Panel, Presentation, World } from 'whipcord-client';
import { JOINT_NUMBERS } from 'whipcord-client';
import { Items } from '../items';
import type { ReadFile } from '../source';
import { cssColor } from '../ui/dom';
import { Labels } from '../ui/labels';
import { Bodies } from './bodies';
import { Shake, fly } from './camera-effects';
import { Chains } from './chains';
import { Cords } from './cords';
import { decodeFor } from './decoders';
import { Effects } from './effects';
import { Lights } from './lights';
import { Markers } from './markers';
import type { ModelListener } from './models';
import { Orbit } from './orbit';
import { type OverlayChoice, Overlays } from './overlays';
import { Particles } from './particles';
import { Props } from './props';
import { Skins } from './skins';
import { Stage } from './stage';

/** From the highest joint to the name tag, in metres. */
const TAG_RISE = 0.36;

export class View {
  readonly orbit: Orbit;
  readonly items = new Items();
  /** What the scene is measured from. */
  readonly origin = new Vector3();
  onModel: ModelListener = () => {};
  readFile: ReadFile = () => Promise.resolve(null);
  private readonly stage: Stage;
  private readonly labels: Labels;
  private readonly cords: Cords;
  private readonly chains: Chains;
  private readonly props: Props;
  private readonly skins: Skins;
  private readonly effects: Effects;
  /** The parts of the scene that need the skeleton, which comes with each connection's first frame. */
  private rigged?: { shape: string; bodies: Bodies; overlays: Overlays; head: number };
  private readonly particles: Particles;
  private readonly markers: Markers;
  private readonly lights: Lights;
  readonly shake = new Shake();
  private figures: Figure[] = [];

  constructor(canvas: HTMLCanvasElement, context: WebGL2RenderingContext) {
    this.stage = new Stage(canvas, context);
    const { scene } = this.stage;
    this.orbit = new Orbit(canvas);
    this.labels = new Labels(this.orbit.camera);
    this.cords = new Cords(scene);
    this.chains = new Chains(scene);
    const readFile: ReadFile = (resource, path) => this.readFile(resource, path);
    const onModel: ModelListener = (file, problems) => this.onModel(file, problems);
    decodeFor(this.stage.renderer);
    this.props = new Props(scene, readFile, onModel);
    this.skins = new Skins(scene, readFile, onModel);
    this.effects = new Effects(scene);
    [this.particles, this.markers, this.lights] = [new Particles(scene), new Markers(scene), new Lights(scene)];
  }

  /** The draw calls and triangles of the last frame. */
  get cost(): { calls: number; triangles: number } {
    return this.stage.renderer.info.render;
  }

  /** Where a character's feet or a prop were in the world, in the last frame. */
  positionOf(id: number): Vector3 | undefined {
    const figure = this.figures.find((figure) => figure.id === id);
    return figure ? new Vector3(...figure.position).add(this.origin) : this.props.positionOf(id);
  }

  draw(world: World, panel: Panel, effects: Effect[], choice: OverlayChoice): void {
    const { figures, skeleton, presentation } = world;
    this.figures = figures;
    const { scene } = this.stage;
    const seconds = performance.now() / 1000;
    const shape = skeleton && JSON.stringify(skeleton);
    if (skeleton && shape && shape !== this.rigged?.shape) {
      // A server may come back from a restart with another skeleton.
      this.rigged?.bodies.draw([]);
      this.rigged?.overlays.draw([], choice, undefined, seconds);
      const heights = skeleton.joints.map(({ position }) => position[2]);
      const head = heights.indexOf(Math.max(...heights));
      this.rigged = { shape, bodies: new Bodies(scene, skeleton), overlays: new Overlays(scene, skeleton), head };
    }
    if (!this.rigged) return;
    const { bodies, overlays, head } = this.rigged;
    this.origin.fromArray(world.origin);
    this.stage.hasFloor = world.hasFloor;

    this.stage.hour = presentation?.hour ?? null;
    this.orbit.controls = presentation?.controls;
    const own = figures.find(({ id }) => id === world.own);
    if (own) this.orbit.follow(own, panel.camera, world.cameraRoom, Boolean(panel.playback), seconds);
    const { camera } = this.orbit;
    if (presentation) this.present(presentation, seconds);
    // From inside the body there would be nothing else to see.
    const isInside = (figure: Figure): boolean => figure === own && this.orbit.isFirstPerson && !presentation?.controls.path;
    const shown = figures.filter((figure) => !isInside(figure) && !figure.traits?.isHidden);
    this.skins.draw(world, camera, own && isInside(own) ? own.id : undefined);
    bodies.draw(shown.filter(({ id, traits }) => typeof traits?.height !== 'number' || this.skins.failed.has(id)));
    this.cords.draw(figures, world.ropes, camera.position);
    this.chains.draw(figures, world.ropes, camera.position);
    this.props.draw(world, this.origin, this.labels, this.skins.drawn);
    this.effects.draw(effects, this.origin, camera, this.labels, seconds);
    overlays.draw(figures, choice, panel.playback?.trail, seconds);

    const tag = new Vector3();
    for (const figure of panel.playback ? [] : shown) {
      const { height } = figure.traits ?? {};
      if (typeof height === 'number') tag.fromArray(figure.position).z += height + TAG_RISE / 2;
      else tag.fromArray(figure.joints, head * JOINT_NUMBERS).z += TAG_RISE;
      this.label(figure, figure === own, tag);
    }
    this.labels.flush();
    this.stage.render(camera, this.orbit.target, this.orbit.distance);
  }

  private present({ controls, cues, time }: Presentation, seconds: number): void {
    const { items, origin, orbit: { camera, target } } = this;
    for (const { cue: { owner, kind } } of cues) {
      if (kind === 'cancel') {
        this.particles.cancel(owner);
        this.shake.stop(owner);
      } else if ('shake' in kind) {
        this.shake.start(...kind.shake, seconds, owner);
      } else if ('burst' in kind) {
        const [{ style }, spot] = kind.burst;
        // A mover is shown a little behind where the server has it.
        const shown = spot.entity === null ? undefined : this.positionOf(spot.entity)?.add(new Vector3(...spot.offset));
        this.particles.emit(style, style.count, shown ?? new Vector3(...spot.position), owner, seconds);
      }
    }
    if (controls.path) fly(camera, target, controls.path, time, origin);
    this.shake.apply(camera, seconds);
    camera.updateMatrixWorld();
    this.markers.draw(items, origin, time);
    this.lights.draw(items, origin, target.clone().add(origin));
    this.particles.draw(items, origin, camera, this.stage.renderer.domElement.height, this.stage.daylight.ambientStrength, seconds);
  }

  private label({ name, traits }: Figure, isOwn: boolean, at: Vector3): void {
    const { says, wounds = 0, isNpc, plateText, plateColor, hidesPlate, showsHealth } = traits ?? {};
    const health = (showsHealth ?? wounds > 0) ? 1 - wounds : undefined;
    const text = hidesPlate ? '' : [plateText ?? name, health === undefined ? '' : `${Math.ceil(100 * health)}%`].join(' ').trim();
    if (text) this.labels.add(isOwn ? 'own' : isNpc ? 'npc' : 'name', text, at, 1, { color: cssColor(plateColor), health });
    if (says) this.labels.add('speech', says, at, 1, { rise: text ? 1 : 0 });
  }
}
