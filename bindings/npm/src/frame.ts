// Decodes a frame that a client has made. viewer/core/src/frame.rs describes the bytes.
import type { ClothHeader, FigureHeader, FrameHeader, RopeHeader, SkinHeader, WorldHeader } from './messages.js';

export type * from './messages.js';

/** A body. Its points are relative to the world's `origin`. */
export interface Figure extends FigureHeader {
  /** `JOINT_NUMBERS` numbers for each joint: its position and its rotation. */
  joints: Float32Array;
  /** The points of what it holds: the hand, and then the lash from its start. */
  cord: Float32Array;
}

/** A rope or a chain between things. */
export interface Rope extends RopeHeader {
  /** Its points (x, y, z, x…), relative to the world's `origin`. */
  cord: Float32Array;
}

/** A prop that is simulated as cloth. */
export interface Cloth extends ClothHeader {
  /** Three numbers for each point, relative to the world's `origin`. */
  points: Float32Array;
  /** The same points at rest, in the model's frame with z up. It is empty unless `isNew`. */
  rest: Float32Array;
}

/** A model whose nodes are posed: a character's, something that it wears, or an animated prop's. */
export interface Skin extends SkinHeader {
  /** `NODE_NUMBERS` numbers for each node: its three axes and its position, in the frame of `position` and `rotation`. */
  nodes: Float32Array;
  /** The weight of each morph target. */
  morphs: Float32Array;
}

export interface World extends WorldHeader {
  figures: Figure[];
  ropes: Rope[];
  cloths: Cloth[];
  skins: Skin[];
}

export interface Frame extends FrameHeader {
  world: World | null;
}

export const JOINT_NUMBERS = 7;
export const NODE_NUMBERS = 12;

export class FrameReader {
  private jointCount = 0;

  read(bytes: ArrayBuffer): Frame {
    const length = new DataView(bytes).getUint32(0, true);
    const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length))) as Frame;
    this.jointCount = frame.world?.skeleton?.joints.length ?? this.jointCount;
    const numbers = new Float32Array(bytes, 4 + length);
    let next = 0;
    const take = (count: number): Float32Array => numbers.subarray(next, (next += count));
    for (const figure of frame.world?.figures ?? []) {
      figure.joints = take(this.jointCount * JOINT_NUMBERS);
      figure.cord = take((figure.held?.points ?? 0) * 3);
    }
    for (const rope of frame.world?.ropes ?? []) rope.cord = take(rope.points * 3);
    for (const cloth of frame.world?.cloths ?? []) {
      cloth.points = take(cloth.count * 3);
      cloth.rest = take(cloth.isNew ? cloth.count * 3 : 0);
    }
    for (const skin of frame.world?.skins ?? []) {
      skin.nodes = take(skin.counts[0] * NODE_NUMBERS);
      skin.morphs = take(skin.counts[1]);
    }
    return frame;
  }
}
