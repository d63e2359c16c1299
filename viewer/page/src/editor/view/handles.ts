// What can be grabbed in the view, and the change that dragging it makes.
import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from 'three';
import { type Figure, JOINT_NUMBERS, type Prop, type Skeleton, type Triple } from 'whipcord-client';
import { callTool, changeKey, changeLash, changeObject, changeRope, changeScene, keyTime } from '../changes';
import { TARGET_PLACE, browsedClip, held, isSelected, lashSettings, mode, project, round, selectedObject, shownKey, state, test } from '../store';
import type { Change, SceneObject, Selection } from '../types';

export interface Handle {
  selection: Selection;
  /** A handle with a title is shown as a dot. */
  title?: string;
  position: Vector3;
  rotation?: Quaternion;
  scale?: Vector3;
  /** Whether it moves only up and down. */
  isUpright?: boolean;
  /** Each of these gets how far the handle has gone since it was grabbed, except for the scale, which is whole. */
  move?: (by: Vector3) => Change;
  turn?: (by: Quaternion) => Change;
  resize?: (to: Vector3) => Change;
}

const LIMB_ENDS = ['RightHand', 'LeftHand', 'RightFoot', 'LeftFoot'];
const triple = ({ x, y, z }: Vector3, places = 3): Triple => [round(x, places), round(y, places), round(z, places)];
const shifted = (from: Triple, by: Vector3): Triple => triple(new Vector3(...from).add(by));
/** The studio's angles turn about x, then y, then z, which three.js names the other way round. */
const fromDegrees = (angles: Triple): Quaternion => new Quaternion().setFromEuler(new Euler(...(angles.map(MathUtils.degToRad) as Triple), 'ZYX'));
const toDegrees = (rotation: Quaternion): Triple => triple(new Vector3().setFromEuler(new Euler().setFromQuaternion(rotation, 'ZYX')).multiplyScalar(MathUtils.RAD2DEG), 2);

function jointHandle({ joints }: Figure, { name, parent }: Skeleton['joints'][number], index: number): Handle {
  const lift = shownKey.peek().lift ?? 0;
  const handle: Handle = {
    selection: { kind: 'joint', name },
    title: name,
    position: new Vector3().fromArray(joints, index * JOINT_NUMBERS),
    // A joint's angles are about its parent's axes, so the rings are too.
    rotation: parent === null ? new Quaternion() : new Quaternion().fromArray(joints, parent * JOINT_NUMBERS + 3),
    turn: ({ x, y, z, w }) => {
      const degrees = round(2 * MathUtils.RAD2DEG * Math.acos(MathUtils.clamp(w, -1, 1)));
      return callTool('turn', `Turn ${name}`, { time: keyTime(), joint: name, axis: x || y || z ? [x, y, z] : [0, 0, 1], degrees });
    },
  };
  if (LIMB_ENDS.includes(name)) handle.move = (by) => callTool('reach', `Move ${name}`, { time: keyTime(), joint: name, by: triple(by, 4) });
  if (name === 'Hips') Object.assign(handle, { isUpright: true, move: (by: Vector3) => changeKey('Lift the hips', { lift: round(lift + by.z) }) });
  return handle;
}

function objectHandle(name: string, object: SceneObject, prop: Prop): Handle {
  const mesh = object.keyed ? shownKey.peek().mesh : undefined;
  const [at, turn]: [Triple, Triple] = [mesh?.at ?? object.position ?? [0, 0, 0], mesh?.turn ?? object.rotation ?? [0, 0, 0]];
  const [rotation, own] = [new Quaternion(...prop.rotation), fromDegrees(turn)];
  // A held object's place is measured in its joint's frame.
  const toHolder = own.clone().multiply(rotation.clone().invert());
  const place = (what: string, position: Triple, angles: Triple, patch: object): Change =>
    (object.keyed ? changeKey(`${what} ${name}`, { mesh: { at: position, turn: angles } }) : changeObject(name, what, patch));
  return {
    selection: { kind: 'object', name },
    position: new Vector3(...prop.position),
    rotation,
    scale: new Vector3(...prop.scale),
    move: (by) => {
      const position = shifted(at, by.clone().applyQuaternion(toHolder));
      return place('Move', position, turn, { position });
    },
    turn: (by) => {
      const angles = toDegrees(toHolder.clone().multiply(by).multiply(rotation));
      return place('Rotate', at, angles, { rotation: angles });
    },
    resize: (to) => changeObject(name, 'Scale', { scale: triple(to.clone().clampScalar(0.01, 100)) }),
  };
}

function* ropeHandles(): Generator<Handle> {
  for (const [name, rope] of Object.entries(project.peek().ropes ?? {})) {
    for (const end of ['from', 'to'] as const) {
      const point = rope[end];
      if (!Array.isArray(point)) continue;
      const title = `${name}, ${end === 'from' ? 'first' : 'second'} end`;
      yield { selection: { kind: 'rope', name, end }, title, position: new Vector3(...point), move: (by) => changeRope(name, 'Move', { [end]: shifted(point, by) }) };
    }
  }
}

/** Lists the handles of this mode. `find` gives an object's prop. */
export function* handlesOf(character: Figure | undefined, skeleton: Skeleton, find: (name: string) => Prop | undefined): Generator<Handle> {
  if (browsedClip.peek() || test.peek()) return;
  if (mode.peek() === 'Bones' && character) {
    for (const [index, joint] of skeleton.joints.entries()) {
      if (!joint.name.endsWith('Slot') || isSelected({ kind: 'joint', name: joint.name })) yield jointHandle(character, joint, index);
    }
  } else if (mode.peek() !== 'Animation') yield* ropeHandles();

  const settings = lashSettings.peek();
  const crack = settings?.crackAt ?? state.peek().check?.landing?.at;
  if (mode.peek() === 'Physics' && held.peek()?.kind === 'whip' && crack && settings && (settings.mode ?? 'designed') === 'designed') {
    const move = (by: Vector3): Change => changeLash('Aim the crack', { crackAt: shifted(crack, by), throwToward: undefined });
    yield { selection: { kind: 'crack' }, title: 'Crack', position: new Vector3(...crack), move };
  }
  const { target } = project.peek();
  if (target && isSelected({ kind: 'target' })) {
    const position = target.position ?? TARGET_PLACE;
    yield { selection: { kind: 'target' }, position: new Vector3(...position), move: (by) => changeScene('Move the target', { target: { position: shifted(position, by) } }) };
  }
  const [name, object] = selectedObject.peek() ?? [];
  const prop = name === undefined ? undefined : find(name);
  if (name !== undefined && object && prop) yield objectHandle(name, object, prop);
}

export const matrixOf = ({ position, rotation, scale }: Prop): Matrix4 => new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(...scale));
