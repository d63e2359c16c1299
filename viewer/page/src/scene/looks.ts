// How each player is dressed. Unless a script has said, it follows from their id, so every page agrees.
import { Color } from 'three';

/** The parts whose colour differs between players. `plain` is white, for parts that bring their own. */
export const TINTS = ['plain', 'tunic', 'trousers', 'skin', 'hair', 'hat', 'beard', 'locks'] as const;
export type Tint = (typeof TINTS)[number];

const colors = (...values: number[]): Color[] => values.map((value) => new Color(value));
const PLAIN = new Color(0xffffff);
const TUNICS = colors(0xb8402f, 0x2f6f9f, 0xd9a02e, 0x2f8577, 0x7c4f94, 0xd06a2c, 0x44568f, 0x9c3557, 0x4f7f3a, 0x5a6f7c, 0x8e2f2f);
const TROUSERS = colors(0x4a4036, 0x39404d, 0x6b5a43, 0x3d4538);
const SKINS = colors(0xe9b996, 0xc98f66, 0xf0c7a8, 0x8f5c3d, 0xd9a37c, 0x6e4630, 0xe2ad88);
const HAIRS = colors(0x3a2618, 0x1d1816, 0x8a4a22, 0x2b2019, 0xc09a52);
const HATS = colors(0x6b4a2b, 0xc8ab72, 0x3d3632);

/** A part with no colour is not worn. */
export function lookOf(id: number, chosen: (number | null)[] = []): Record<Tint, Color | undefined> {
  const pick = (choices: Color[], turn = id): Color | undefined => choices[turn % choices.length];
  const [skin, dye, shirt, trousers, hat] = chosen.map((color) => (color === null ? undefined : new Color(color)));
  const hair = dye ?? pick(HAIRS);
  return {
    plain: PLAIN,
    tunic: shirt ?? pick(TUNICS),
    trousers: trousers ?? pick(TROUSERS),
    skin: skin ?? pick(SKINS),
    hair,
    hat: hat ?? (id % 3 === 2 ? pick(HATS, Math.floor(id / 3)) : undefined),
    beard: id % 4 === 3 ? hair : undefined,
    locks: id % 4 === 1 ? hair : undefined,
  };
}
