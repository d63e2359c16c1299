// The cattle. They graze, run from a crack, and walk to a stall once they are in the pen.
import { GATEWAY, inField, stall } from './scenery.ts';

const { Npc } = kcds.characters;
const { Audio, Marker } = kcds.world;
const { Vector3 } = kcds.math;

/** How far a crack is heard, and how far it makes a cow run, in metres. */
const EARSHOT = 7;
const FLIGHT = 6;
/** One in this many is a bull, which only a lasso moves. */
const BULL_SHARE = 6;
/** The last few get an arrow over them, so that nobody has to search. */
const STRAGGLERS = 3;

export interface Beast {
  npc: Whipcord.Npc;
  isBull: boolean;
  /** Who moved it last, and so gets the point for it. */
  herder: Whipcord.Player | null;
  isRoped: boolean;
  arrow?: Whipcord.Marker;
}

/** The cattle that are not in the pen yet. */
export const loose = new Map<Whipcord.Npc, Beast>();
let penned: Whipcord.Npc[] = [];

export const pennedCount = (): number => penned.length;

/** The loose cattle within a radius that nobody has roped, nearest first. */
export function freeNear(place: Whipcord.Vector3, radius: number): Beast[] {
  return Npc.inRadius(place, radius).flatMap((npc) => loose.get(npc) ?? []).filter(({ isRoped }) => !isRoped);
}

export function graze({ npc }: Beast): void {
  npc.wander({ position: inField(npc.position), radius: 1.5, speed: 0.6 });
}

export function moo({ npc, isBull }: Beast): void {
  Audio.playFrom('moo', npc, { pitch: (isBull ? 0.7 : 0.9) + 0.3 * Math.random(), range: 35 });
}

/** Replaces the herd. The cattle stand in a sunflower's spiral, which spreads any number of them evenly. */
export function turnOut(count: number): void {
  for (const npc of [...loose.keys(), ...penned]) npc.remove();
  loose.clear();
  penned = [];
  for (let index = 0; index < count; index++) {
    const [angle, share] = [2.4 * index, Math.sqrt((index + 0.5) / count)];
    const position = inField(new Vector3((7 + count / 7) * share * Math.cos(angle), -1 + (3 + count / 20) * share * Math.sin(angle), 0));
    const isBull = index % BULL_SHARE === BULL_SHARE - 1;
    const npc = Npc.create({ position, rotation: { z: 360 * Math.random() }, model: isBull ? 'bull' : index % 2 ? 'pied' : 'brown' });
    const beast = { npc, isBull, herder: null, isRoped: false };
    loose.set(npc, beast);
    graze(beast);
  }
}

/** A cow runs straight away from the herder. If the gate lies roughly that way, she bends toward it. */
function flee(beast: Beast, herder: Whipcord.Player): void {
  const from = beast.npc.position;
  const direction = from.clone().sub(herder.position).normalize();
  const toGate = GATEWAY.clone().sub(from);
  const isGateNear = toGate.length < FLIGHT + 1;
  const isGateAhead = direction.dot(toGate.normalize()) > 0.3;
  if (isGateAhead) direction.add(toGate).normalize();
  const goal = isGateAhead && isGateNear ? stall(0) : inField(from.add(direction.mul(FLIGHT)));
  beast.herder = herder;
  beast.npc.moveTo(goal, { speed: 3.6 + Math.random() });
}

export function scare(crack: Whipcord.Vector3, herder: Whipcord.Player): void {
  const hearers = freeNear(crack, EARSHOT);
  for (const beast of hearers) {
    if (!beast.isBull) flee(beast, herder);
  }
  const [nearest] = hearers;
  if (nearest) moo(nearest);
  if (nearest?.isBull) nearest.npc.showOverheadText('Bulls ignore whips. Lasso me!');
}

export function putAway({ npc, arrow }: Beast): void {
  loose.delete(npc);
  arrow?.destroy();
  npc.moveTo(stall(penned.length), { speed: 'jog' });
  penned.push(npc);
  if (loose.size > STRAGGLERS) return;
  for (const beast of loose.values()) beast.arrow ??= Marker.place(null, beast.npc, { shape: 'arrow', size: 0.5, color: '#ffffff', offset: { x: 0, y: 0, z: 1.8 } });
}

kcds.core.Events.on('npcIntentDone', (npc) => {
  const beast = loose.get(npc);
  if (beast && !beast.isRoped) graze(beast);
});
