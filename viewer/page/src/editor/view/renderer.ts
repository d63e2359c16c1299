// Draws a frame's world with the same parts as a player's page, and plays its sounds.
import { type PerspectiveCamera, Vector3 } from 'three';
import type { Frame, Skeleton, World } from 'whipcord-client';
import { Mixer } from '../../audio/mixer';
import { Items } from '../../items';
import { Bodies } from '../../scene/bodies';
import { Chains } from '../../scene/chains';
import { Cords } from '../../scene/cords';
import { decodeFor } from '../../scene/decoders';
import { Effects } from '../../scene/effects';
import type { ModelListener } from '../../scene/models';
import { Props } from '../../scene/props';
import { Skins } from '../../scene/skins';
import type { Stage } from '../../scene/stage';
import type { ReadFile } from '../../source';
import { Labels } from '../../ui/labels';

const ORIGIN = new Vector3();

export class WorldRenderer {
  readonly props: Props;
  /** It comes with the first frame. */
  skeleton?: Skeleton;
  private bodies?: Bodies;
  private readonly skins: Skins;
  private readonly cords: Cords;
  private readonly chains: Chains;
  private readonly effects: Effects;
  private readonly labels: Labels;
  private readonly mixer: Mixer;
  private readonly items = new Items();

  constructor(private readonly stage: Stage, private readonly camera: PerspectiveCamera, size: () => [number, number], readFile: ReadFile, onModel: ModelListener) {
    const { scene } = stage;
    decodeFor(stage.renderer);
    [this.props, this.skins] = [new Props(scene, readFile, onModel), new Skins(scene, readFile, onModel)];
    [this.cords, this.chains, this.effects] = [new Cords(scene), new Chains(scene), new Effects(scene)];
    [this.labels, this.mixer] = [new Labels(camera, size), new Mixer(readFile, onModel)];
  }

  update(world: World, { effects }: Frame['news']): void {
    const { camera, labels, skins } = this;
    this.skeleton ??= world.skeleton ?? undefined;
    if (this.skeleton) this.bodies ??= new Bodies(this.stage.scene, this.skeleton);
    skins.draw(world, camera, undefined);
    this.bodies?.draw(world.figures.filter(({ id, traits }) => typeof traits?.height !== 'number' || skins.failed.has(id)));
    this.cords.draw(world.figures, world.ropes, camera.position);
    this.chains.draw(world.figures, world.ropes, camera.position);
    this.props.draw(world, ORIGIN, labels, skins.drawn);
    this.effects.draw(effects, ORIGIN, camera, labels, performance.now() / 1000);
    labels.flush();
    this.mixer.update(world.presentation?.cues ?? [], this.items, ORIGIN, camera, () => undefined);
  }
}
