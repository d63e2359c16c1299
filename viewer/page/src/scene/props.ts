// World props: a built-in shape, a streamed model, or else a labelled marker. The props of one model share their draw calls.
import { ConeGeometry, Matrix4, MeshLambertMaterial, Quaternion, type Scene, SphereGeometry, Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { ModelFile, Prop, World } from 'whipcord-client';
import type { ReadFile } from '../source';
import { messageOf } from '../ui/dom';
import type { Labels } from '../ui/labels';
import { Cloths, type Wearers } from './cloths';
import { Instances } from './instances';
import { KEPT_MS, type ModelListener, type Part, disposeModel, keyOf, loadGltf, partsOf } from './models';
import { makeMaterial } from './paint';
import { makeShape, paintOf, shapeOf } from './shapes';

const MARKER_HEIGHT = 0.3;
/** A pin, with its point where the prop is. */
const MARKER: Part[] = [{
  geometry: mergeGeometries([new ConeGeometry(0.062, 0.19, 12).rotateZ(Math.PI).translate(0, 0.095, 0), new SphereGeometry(0.07, 12, 8).translate(0, 0.22, 0)]),
  material: new MeshLambertMaterial({ color: 0xff8a3d }),
  places: [new Matrix4().makeRotationX(Math.PI / 2)],
}];

const [position, rotation, scale, whole, placed] = [new Vector3(), new Quaternion(), new Vector3(), new Matrix4(), new Matrix4()];

/** The props of one model. */
class Batch implements Wearers {
  readonly props: Prop[] = [];
  usedAt = performance.now();
  /** Absent while the model loads. */
  parts?: Part[];
  private readonly slots = new Map<number, number>();
  /** The props that are drawn as cloth or as posed models instead. */
  private readonly hidden = new Set<number>();
  private drawn: { places: Matrix4[]; instances: Instances }[] = [];

  constructor(private readonly scene: Scene, private readonly origin: Vector3, private readonly isPainted: boolean) {}

  get model(): Part[] | undefined {
    return this.parts === MARKER ? undefined : this.parts;
  }

  prop(id: number): Prop | undefined {
    return this.props[this.slots.get(id) ?? -1];
  }

  setHidden(id: number, isHidden: boolean): void {
    if (isHidden) this.hidden.add(id);
    else this.hidden.delete(id);
    const prop = this.prop(id);
    if (prop) this.put(prop);
  }

  dress(parts: Part[]): void {
    this.parts = parts;
    this.drawn = parts.map(({ geometry, material, places }) => ({ places, instances: new Instances(this.scene, geometry, material, true) }));
    this.writeAll();
  }

  put(prop: Prop): void {
    const slot = this.slots.get(prop.id) ?? this.props.length;
    this.slots.set(prop.id, slot);
    this.props[slot] = prop;
    this.write(prop, slot);
  }

  /** Removes a prop, and moves the last prop into its slot. */
  remove(id: number): void {
    const [slot, last] = [this.slots.get(id), this.props.pop()];
    this.slots.delete(id);
    if (last && slot !== undefined && last.id !== id) {
      this.slots.set(last.id, slot);
      this.put(last);
    }
    this.drawn.forEach(({ places, instances }) => (instances.count = places.length * this.props.length));
    this.usedAt = performance.now();
  }

  writeAll(): void {
    this.props.forEach((prop, slot) => this.write(prop, slot));
  }

  dispose(): void {
    this.drawn.forEach(({ instances }) => instances.dispose());
    if (this.parts && this.parts !== MARKER) disposeModel(this.parts);
  }

  private write(prop: Prop, slot: number): void {
    position.fromArray(prop.position).sub(this.origin);
    // A marker only says where something is, so it stays upright and of one size.
    if (this.parts === MARKER) whole.makeTranslation(position);
    else if (this.hidden.has(prop.id)) whole.makeScale(0, 0, 0);
    else whole.compose(position, rotation.fromArray(prop.rotation), scale.fromArray(prop.scale));
    const paint = this.isPainted ? paintOf(prop) : undefined;
    for (const { places, instances } of this.drawn) {
      places.forEach((place, index) => instances.set(slot * places.length + index, placed.multiplyMatrices(whole, place), paint));
      instances.count = Math.max(instances.count, (slot + 1) * places.length);
    }
  }
}

export class Props {
  private readonly batches = new Map<string, Batch>();
  private readonly batchOf = new Map<number, Batch>();
  private readonly origin = new Vector3();
  private readonly cloths: Cloths;
  /** The props that are drawn as posed models. */
  private posed = new Map<number, Batch>();

  constructor(private readonly scene: Scene, private readonly readFile: ReadFile, private readonly onModel: ModelListener) {
    this.cloths = new Cloths(scene);
  }

  draw({ props: changes, cloths }: World, origin: Vector3, labels: Labels, posedIds: Set<number>): void {
    if (!origin.equals(this.origin)) {
      this.origin.copy(origin);
      this.batches.forEach((batch) => batch.writeAll());
    }
    for (const id of changes.removed) {
      this.batchOf.get(id)?.remove(id);
      this.batchOf.delete(id);
    }
    for (const prop of changes.placed) {
      const [before, batch] = [this.batchOf.get(prop.id), this.batchFor(prop)];
      if (before !== batch) before?.remove(prop.id);
      this.batchOf.set(prop.id, batch);
      batch.put(prop);
    }
    this.hide(posedIds);
    this.cloths.draw(cloths, (id) => this.batchOf.get(id));
    for (const [key, batch] of this.batches) {
      for (const prop of batch.parts === MARKER ? batch.props : []) {
        position.fromArray(prop.position).sub(origin).z += MARKER_HEIGHT + 0.03;
        labels.add('marker', prop.model.slice(Math.max(prop.model.lastIndexOf('/'), prop.model.lastIndexOf('\\')) + 1), position);
      }
      if (batch.props.length === 0 && batch.parts && performance.now() - batch.usedAt > KEPT_MS) {
        batch.dispose();
        this.batches.delete(key);
      }
    }
  }

  /** Where a prop is in the world. */
  positionOf(id: number): Vector3 | undefined {
    const prop = this.batchOf.get(id)?.prop(id);
    return prop && new Vector3(...prop.position);
  }

  /** A prop as it was last placed, with the parts of its model once that has loaded. */
  find(id: number): { prop: Prop; parts: Part[] } | undefined {
    const batch = this.batchOf.get(id);
    const prop = batch?.prop(id);
    return prop && { prop, parts: batch?.model ?? [] };
  }

  private hide(ids: Set<number>): void {
    const before = this.posed;
    this.posed = new Map([...ids].flatMap((id) => [this.batchOf.get(id) ?? []].flat().map((batch) => [id, batch] as const)));
    before.forEach((batch, id) => this.posed.get(id) !== batch && batch.setHidden(id, false));
    this.posed.forEach((batch, id) => before.get(id) !== batch && batch.setHidden(id, true));
  }

  private batchFor(prop: Prop): Batch {
    const [shape, { file, material: paint }] = [shapeOf(prop), prop];
    const key = (shape ?? (file ? keyOf(file) : '')) + (paint ? JSON.stringify(paint) : '');
    const known = this.batches.get(key);
    if (known) return known;
    const batch = new Batch(this.scene, this.origin, shape !== undefined && !paint);
    this.batches.set(key, batch);
    const dress = (parts: Part[]): void => {
      const material = paint && parts !== MARKER && makeMaterial(paint, shape !== undefined, this.readFile, this.onModel);
      batch.dress(material ? parts.map((part) => ({ ...part, material })) : parts);
    };
    if (shape) dress(makeShape(shape));
    else if (!file) dress(MARKER);
    else void this.load(file).then(dress);
    return batch;
  }

  private async load(file: ModelFile): Promise<Part[]> {
    try {
      const { gltf, problems } = await loadGltf(file, this.readFile);
      const parts = partsOf(gltf.scene);
      this.onModel(file, problems);
      return parts;
    } catch (error) {
      this.onModel(file, [`is shown as a marker: ${messageOf(error)}`]);
      return MARKER;
    }
  }
}
