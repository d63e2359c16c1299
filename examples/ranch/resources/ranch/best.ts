// The kinds of round, and the best times for each. Those are stored, so they outlast the server.
const { Storage } = kcds.core;

export interface Herd {
  name: string;
  /** How many cattle one herder gets, and how many more each other herder adds. */
  first: number;
  more: number;
}

export const HERDS: Herd[] = [
  { name: 'Small herd', first: 6, more: 3 },
  { name: 'Big herd', first: 18, more: 6 },
];

export interface Result {
  herders: string;
  cattle: number;
  seconds: number;
}

const KEPT = 3;
const keyOf = ({ name }: Herd): string => `best:${name}`;

export const clock = (seconds: number): string => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

/** Stores a result if it is among the best, and says whether it is the very best. */
export async function record(herd: Herd, result: Result): Promise<boolean> {
  let isRecord = false;
  await Storage.update(keyOf(herd), (stored: Result[] | null) => {
    const results = [...(stored ?? []), result].sort((a, b) => a.seconds - b.seconds);
    isRecord = results[0] === result;
    return results.slice(0, KEPT);
  });
  return isRecord;
}

export async function describeBest(): Promise<string[]> {
  const lines: string[] = [];
  for (const herd of HERDS) {
    const results: Result[] = (await Storage.get(keyOf(herd))) ?? [];
    lines.push(...results.map(({ herders, cattle, seconds }) => `${herd.name}: ${clock(seconds)} for ${cattle} cattle, by ${herders}`));
  }
  return lines.length > 0 ? lines : ['Nobody has set a time yet.'];
}

/** The menu's item for a herd, with the time to beat. */
export async function offer(herd: Herd): Promise<string> {
  const [best]: Result[] = (await Storage.get(keyOf(herd))) ?? [];
  return `Play: ${herd.name.toLowerCase()}${best ? ` (best ${clock(best.seconds)})` : ''}`;
}

export async function clearBest(): Promise<void> {
  for (const herd of HERDS) await Storage.remove(keyOf(herd));
}
