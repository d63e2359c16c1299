// What a glTF file claims, checked before anything is made of it. A few bytes can claim gigabytes, or a tree without end.

export interface GltfHeader {
  accessors?: { count?: unknown; type?: unknown }[];
  buffers?: { uri?: unknown }[];
  images?: { uri?: unknown; name?: unknown }[];
  nodes?: { children?: number[] }[];
  scenes?: { nodes?: number[] }[];
}

const MAX_NUMBERS = 64e6;
const MAX_NODES = 20_000;
const NUMBERS_IN: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };

export function checkGltfHeader({ accessors = [], nodes = [], scenes = [] }: GltfHeader): void {
  const numbers = accessors.reduce((sum, { count, type }) => sum + Math.abs(Number(count)) * (NUMBERS_IN[String(type)] ?? 16), 0);
  if (!(numbers <= MAX_NUMBERS)) throw new Error(`it claims more than ${MAX_NUMBERS / 1e6} million numbers`);

  let visits = 0;
  for (const scene of scenes) {
    // A set's iterator also visits what is added on the way.
    const reached = new Set(scene.nodes);
    for (const node of reached) {
      if (++visits > MAX_NODES) throw new Error(`it has more than ${MAX_NODES} nodes`);
      for (const child of nodes[node]?.children ?? []) {
        if (reached.has(child)) throw new Error('its nodes are not a tree');
        reached.add(child);
      }
    }
  }
}
