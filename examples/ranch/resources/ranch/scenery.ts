// The land, the gate and the pen. The model of the land is made from the same `layout.json`.
import layout from './layout.json' with { type: 'json' };

const { Area, Marker, Prop, World } = kcds.world;
const { Vector3 } = kcds.math;
const { field, gate } = layout;

export const GATEWAY = new Vector3(0, gate.y, 0);

Prop.spawn('land', Vector3.zero());
export const bell = Prop.spawn('bell', { x: -6, y: field.south + 7, z: 0 });
World.setHour(15);

export const pen = Area.create({
  id: 'pen',
  type: 'box',
  position: GATEWAY,
  min: { x: -layout.pen.halfWidth, y: 0.4, z: -1 },
  max: { x: layout.pen.halfWidth, y: layout.pen.north - gate.y, z: 3 },
});

const leaves = [-1, 1].map((side) => {
  const shut = 90 + 90 * side;
  return { side, shut, prop: Prop.spawn('leaf', { x: side * gate.halfWidth, y: gate.y, z: 0 }, { z: shut }) };
});
let arrow: Whipcord.Marker | null = null;

/** The leaves swing into the pen, and an arrow shows the way while they are open. */
export function swingGate(isOpen: boolean): void {
  for (const { side, shut, prop } of leaves) prop.glideTo(prop.position, { z: isOpen ? shut - 125 * side : shut }, { ms: 1500 });
  arrow?.destroy();
  arrow = isOpen ? Marker.place(null, { x: 0, y: gate.y, z: 1.6 }, { shape: 'arrow', size: 1.6, bob: true, spin: true }) : null;
}

/** The nearest place to this one that is well inside the field. Its north fence is a funnel to the gate. */
export function inField({ x, y }: Whipcord.Vector3): Whipcord.Vector3 {
  const across = Math.min(Math.abs(x), field.halfWidth - 2);
  const alongFunnel = Math.max(across - gate.halfWidth, 0) / (field.halfWidth - gate.halfWidth);
  const north = gate.y + (field.corner - gate.y) * alongFunnel - 2;
  return new Vector3(Math.sign(x) * across, Math.min(Math.max(y, field.south + 3), north), 0);
}

/** Where each herder starts: side by side from the middle outward, facing the gate. */
export function startingPlace(index: number): Whipcord.Vector3 {
  return new Vector3(Math.ceil((index % 8) / 2) * (index % 2 ? 2 : -2), field.south + 7, 0);
}

/** Where each of up to 63 penned cattle stands. The far rows fill first, so that the gateway stays clear. */
export function stall(index: number): Whipcord.Vector3 {
  const column = index % 9;
  return new Vector3(Math.ceil(column / 2) * (column % 2 ? 2 : -2), layout.pen.north - 1.5 - 1.8 * Math.floor(index / 9), 0);
}
