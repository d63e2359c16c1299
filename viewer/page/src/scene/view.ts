// Draws a frame. Everything in the scene is measured from the frame's origin, and z is up.
import { Vector3 } from 'three';
import type { Effect, Figure, Panel, World } from 'whipcord-client';
import { JOINT_NUMBERS } from 'whipcord-client';
import type { ReadFile } from '../source';
import { Labels } from '../ui/labels';
import { Bodies } from './bodies';
import { Chains } from './chains';
import { Cords } from './cords';
import { decodeFor } from './decoders';
import { Effects } from './effects';
import type { ModelListener } from './models';
import { Orbit } from './orbit';
import { type OverlayChoice, Overlays } from './overlays';
import { Props } from './props';
import { Skins } from './skins';
import { Stage } from './stage';

/** From the highest joint to the name tag, in metres. */
const TAG_RISE = 0.36;

export class View {
  readonly orbit: Orbit;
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
  private readonly origin = new Vector3();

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
  }

  /** The draw calls and triangles of the last frame. */
  get cost(): { calls: number; triangles: number } {
    return this.stage.renderer.info.render;
  }

  draw(world: World, panel: Panel, effects: Effect[], choice: OverlayChoice): void {
    const { figures, skeleton } = world;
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

    const own = figures.find(({ id }) => id === world.own);
    if (own) this.orbit.follow(own, panel.camera, world.cameraRoom, Boolean(panel.playback), seconds);
    const { camera } = this.orbit;
    // From inside the body there would be nothing else to see.
    const isInside = (figure: Figure): boolean => figure === own && this.orbit.isFirstPerson;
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
      const { height, says, wounds = 0, isNpc } = figure.traits ?? {};
      if (typeof height === 'number') tag.fromArray(figure.position).z += height + TAG_RISE / 2;
      else tag.fromArray(figure.joints, head * JOINT_NUMBERS).z += TAG_RISE;
      const name = [figure.name, wounds > 0 ? `${Math.ceil(100 * (1 - wounds))}%` : ''].join(' ').trim();
      if (says) this.labels.add('speech', name ? `${name}: ${says}` : says, tag);
      else if (name) this.labels.add(figure === own ? 'own' : isNpc ? 'npc' : 'name', name, tag);
    }
    this.labels.flush();
    this.stage.render(camera, this.orbit.target, this.orbit.distance);
  }
}
