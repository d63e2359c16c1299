// Finds the thing under the pointer, and the box round a thing.
import { Box3, DoubleSide, Mesh, MeshBasicMaterial, type Ray, Raycaster, Vector3 } from 'three';
import { type Figure, JOINT_NUMBERS, type Skeleton, type World } from 'whipcord-client';
import type { Props } from '../../scene/props';
import type { Ids } from '../preview';
import { entry } from '../store';
import type { Selection } from '../types';
import { matrixOf } from './handles';

/** A rope is hit within this share of its distance from the camera, since it is too thin to aim at. */
const ROPE_SLACK = 0.012;
const probe = new Mesh(undefined, new MeshBasicMaterial({ side: DoubleSide }));

function pointsOf(numbers: Float32Array, stride = 3): Vector3[] {
  return Array.from({ length: numbers.length / stride }, (_, index) => new Vector3().fromArray(numbers, index * stride));
}

/** The things in one frame. */
export class Things {
  constructor(private readonly world: World, private readonly ids: Ids, private readonly props: Props, private readonly skeleton: Skeleton) {}

  figure(name: 'character' | 'target'): Figure | undefined {
    return this.world.figures.find(({ id }) => id === this.ids.characters[name]);
  }

  object(name: string): ReturnType<Props['find']> {
    return this.props.find(entry(this.ids.objects, name) ?? -1);
  }

  boundsOf(selection: Selection): Box3 | undefined {
    const box = new Box3();
    if (selection.kind === 'object') {
      const cloth = this.cloth(selection.name);
      if (cloth) box.setFromPoints(cloth);
      else for (const mesh of this.meshesOf(selection.name)) box.union((mesh.geometry.boundingBox ?? new Box3()).clone().applyMatrix4(mesh.matrixWorld));
    } else if (selection.kind === 'rope' || selection.kind === 'held') box.setFromPoints(this.cord(selection)).expandByScalar(0.04);
    else if (selection.kind !== 'sky') {
      const joints = pointsOf(this.figure(selection.kind === 'target' ? 'target' : 'character')?.joints ?? new Float32Array(), JOINT_NUMBERS);
      const own = selection.kind === 'joint' ? joints.filter((_, index) => this.skeleton.joints[index]?.name === selection.name) : joints;
      box.setFromPoints(own).expandByScalar(selection.kind === 'joint' ? 0.2 : 0.5);
    }
    return box.isEmpty() ? undefined : box;
  }

  all(): Selection[] {
    const named = <K extends string>(kind: K, ids: object): { kind: K; name: string }[] => Object.keys(ids).map((name) => ({ kind, name }));
    return [{ kind: 'character' }, { kind: 'held' }, { kind: 'target' }, ...named('object', this.ids.objects), ...named('rope', this.ids.ropes)];
  }

  pick(ray: Ray): Selection | null {
    const hits = this.all().map((selection) => ({ selection, distance: this.distanceTo(selection, ray) }));
    return hits.filter(({ distance }) => distance < Infinity).sort((a, b) => a.distance - b.distance)[0]?.selection ?? null;
  }

  private distanceTo(selection: Selection, ray: Ray): number {
    const along = (from: Vector3 | undefined, to: Vector3 | undefined, radius?: number): number => {
      const onRay = new Vector3();
      const apart = from && to ? Math.sqrt(Math.max(ray.distanceSqToSegment(from, to, onRay), 0)) : Infinity;
      const distance = onRay.distanceTo(ray.origin);
      return apart <= (radius ?? distance * ROPE_SLACK) ? distance : Infinity;
    };
    if (selection.kind === 'object') {
      if (this.cloth(selection.name)) return ray.intersectBox(this.boundsOf(selection)?.expandByScalar(0.02) ?? new Box3(), new Vector3())?.distanceTo(ray.origin) ?? Infinity;
      const caster = new Raycaster(ray.origin, ray.direction);
      let nearest = Infinity;
      for (const mesh of this.meshesOf(selection.name)) nearest = Math.min(nearest, caster.intersectObject(mesh, false)[0]?.distance ?? Infinity);
      return nearest;
    }
    if (selection.kind === 'rope' || selection.kind === 'held') return Math.min(...this.cord(selection).map((point, index, all) => along(point, all[index + 1])));
    const joints = pointsOf(this.figure(selection.kind === 'target' ? 'target' : 'character')?.joints ?? new Float32Array(), JOINT_NUMBERS);
    return Math.min(...this.skeleton.limbs.map(({ from, to, radius }) => along(joints[from], joints[to], radius + 0.03)));
  }

  private cord({ kind, name = '' }: Selection): Vector3[] {
    const owner = kind === 'held' ? this.figure('character') : this.world.ropes.find(({ id }) => id === entry(this.ids.ropes, name));
    return pointsOf(owner?.cord ?? new Float32Array());
  }

  private cloth(name: string): Vector3[] | undefined {
    const cloth = this.world.cloths.find(({ id }) => id === entry(this.ids.objects, name));
    return cloth && pointsOf(cloth.points);
  }

  /** Yields one mesh again and again, as each part of an object in its place. */
  private *meshesOf(name: string): Generator<Mesh> {
    const found = this.object(name);
    if (!found) return;
    for (const { geometry, places } of found.parts) {
      if (!geometry.boundingBox) geometry.computeBoundingBox();
      for (const place of places) yield Object.assign(probe, { geometry, matrixWorld: matrixOf(found.prop).multiply(place) });
    }
  }
}
