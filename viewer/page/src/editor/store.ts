// What the panels and the view share.
import { computed, signal } from '@preact/signals';
import type { Triple } from 'whipcord-client';
import type { Clip, ContentFile, Held, Key, KeyPart, LashSettings, Project, SceneObject, SceneRope, Selection, Setup, State } from './types';

export const MODES = ['Props', 'Physics', 'Animation', 'Textures', 'Bones'] as const;
export const TABS = ['Content', 'Timeline', 'History', 'Saves', 'AI'] as const;
/** Where a target stands unless the project says, as in studio/edits/src/project/read.rs. */
export const TARGET_PLACE: Triple = [0, 1.8, 0];
export type Mode = (typeof MODES)[number];
export type Tool = 'translate' | 'rotate' | 'scale';

// These two are set before anything is shown.
export const setup = signal(undefined as unknown as Setup);
export const state = signal(undefined as unknown as State);
/** Why nothing can be edited. */
export const refusal = signal<string | null>(null);
/** The project with the change that is being dragged or saved. */
export const draftProject = signal<Project | null>(null);
export const project = computed(() => draftProject.value ?? state.value.project);
export const animation = computed(() => state.value.animation);
export const held = computed(() => project.value.character?.holds);
export const lashSettings = computed((): LashSettings | undefined => entry(project.value.lashes, project.value.animation));
/** How many calls are waiting for their replies. */
export const pending = signal(0);

export const mode = signal<Mode>('Props');
export const tab = signal<(typeof TABS)[number]>('Timeline');
export const tool = signal<Tool>('translate');
export const selection = signal<Selection | null>(null);
export const selectedKeys = signal<KeyPart[]>([]);
export const shows = { grid: signal(true), floor: signal(true), ghosts: signal(true), trail: signal(true) };
export const snaps = signal(false);
export const isExporting = signal(false);

/** The model whose clips are listed, and the clip that plays in place of the animation. */
export const library = signal<string | null>(null);
export const browsedClip = signal<Clip | null>(null);
/** Whether that clip's model is not a humanoid. */
export const isAnimalClip = signal(false);
export const test = signal<'swing' | 'drop' | null>(null);

export const time = signal(0);
/** Of the animation, or of the clip that is being browsed. */
export const length = signal(0);
export const isPlaying = signal(false);
export const speed = signal(1);
/** Each joint or other part, with the times of its keys. */
export const rows = signal<[string, number[]][]>([]);
export const jointNames = signal<string[]>([]);
/** The pose and the prop as they are at the playhead. */
export const shownKey = signal<Key>({ time: 0, pose: {} });
export const shownHeld = signal<Held | null>(null);

/** What a server would refuse in the scene, and what the page can't draw. */
export const stageProblems = signal<string[]>([]);
export const notice = signal<{ kind: 'error' | 'warning' | 'done'; text: string } | null>(null);

/** Looks up a name that the user chose, which may be one like `constructor`. */
export const entry = <T>(all: Record<string, T> | undefined, name: string): T | undefined => (all && Object.hasOwn(all, name) ? all[name] : undefined);

export const selectedObject = computed((): [string, SceneObject] | undefined => {
  const object = selection.value?.kind === 'object' && entry(project.value.objects, selection.value.name);
  return object ? [selection.value?.name ?? '', object] : undefined;
});

export const selectedRope = computed((): [string, SceneRope] | undefined => {
  const rope = selection.value?.kind === 'rope' && entry(project.value.ropes, selection.value.name);
  return rope ? [selection.value?.name ?? '', rope] : undefined;
});

export const filesOf = (kind: ContentFile['kind']): ContentFile[] => state.value.files.content.filter((file) => file.kind === kind && !file.problem);
export const pathsOf = (kind: ContentFile['kind']): string[] => filesOf(kind).map(({ path }) => path);
export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const stemOf = (path: string): string => fileName(path).replace(/\.[^.]*$/, '');
export const round = (value: number, places = 3): number => Number(value.toFixed(places));

export const isSelected = (own: Selection): boolean => selection.value?.kind === own.kind && selection.value.name === own.name;

export function setMode(next: Mode): void {
  if (next === mode.value) return;
  [mode.value, test.value, browsedClip.value] = [next, null, null];
  tool.value = next === 'Bones' ? 'rotate' : 'translate';
  if (selection.value?.kind === 'joint' && next !== 'Bones') selection.value = { kind: 'character' };
}

export function select(next: Selection | null): void {
  if (next?.kind === 'joint') setMode('Bones');
  [selection.value, selectedKeys.value, test.value] = [next, [], null];
}
