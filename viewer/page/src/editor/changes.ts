// Every change is a call of one of the studio's tools. While it is dragged it is only a draft, which the view shows.
import { effect, signal } from '@preact/signals';
import { receive, send, showError } from './host';
import { pause } from './playback';
import { preview } from './preview';
import { draftProject, isPlaying, lashSettings, notice, round, shownKey, state, time } from './store';
import type { Change, LashSettings } from './types';

/** Tells this page from others that have the project open. */
const TAB = crypto.randomUUID();
/** The change that is being dragged. */
let dragged: Change | null = null;
/** Counts the drafts, so that the view knows when to draw. */
export const drafts = signal(0);

function show(change: Change | null): void {
  try {
    const { project, key } = preview.draft(change);
    draftProject.value = change && project;
    // The next change may come before the next frame, and has to build on this one.
    if (change && !isPlaying.peek()) shownKey.value = key;
  } catch {
    // The view keeps the last draft that was allowed. If the user lets go here, the tool gives the reason.
  }
  drafts.value = drafts.peek() + 1;
}

/** Shows a change without making it. With `null`, the project shows as it is. */
export function draft(change: Change | null): void {
  show((dragged = change));
}

/** Makes a change, as one step. It gives the tool's report, or nothing if the change was refused. */
export async function commit<T = object>(change: Change): Promise<T | undefined> {
  dragged = null;
  show(change);
  const shown = drafts.peek();
  notice.value = null;
  try {
    const reply = await send<T>('call', JSON.stringify({ ...change, tab: TAB, seen: state.peek().revision }));
    receive(reply.state);
    if (reply.error) throw new Error(reply.error);
    if (reply.report?.warnings?.length) notice.value = { kind: 'warning', text: reply.report.warnings.join('\n') };
    return reply.report;
  } catch (error) {
    showError(error);
    return undefined;
  } finally {
    if (drafts.peek() === shown) show(null);
  }
}

// A drag goes on from whatever has changed under it.
effect(() => void (state.value && dragged && show(dragged)));

/** Stops the playhead, and gives the time that a new key gets. */
export function keyTime(): number {
  pause();
  return round(time.peek(), 4);
}

export const callTool = (tool: string, label?: string, given: Change['arguments'] = {}): Change => ({ tool, label, arguments: given });
export const changeScene = (label: string, patch: object): Change => callTool('scene', label, { with: patch });
export const changeObject = (name: string, what: string, patch: object): Change => changeScene(`${what} ${name}`, { objects: { [name]: patch } });
export const changeRope = (name: string, what: string, patch: object): Change => changeScene(`${what} ${name}`, { ropes: { [name]: patch } });
export const changeHeld = (label: string, patch: object | null): Change => changeScene(label, { character: { holds: patch } });
export const changeAnimation = (label: string, patch: object): Change => callTool('patch', label, { with: patch });
/** Changes the key at the playhead, and adds one if there is none. */
export const changeKey = (label: string, patch: object): Change => changeAnimation(label, { keys: [{ time: keyTime(), ...patch }] });
export const changeLash = (label: string, settings: LashSettings): Change => callTool('lash', label, { ...lashSettings.peek(), ...settings });

export const undo = (): void => void commit(callTool('undo'));
export const redo = (): void => void commit(callTool('redo'));
