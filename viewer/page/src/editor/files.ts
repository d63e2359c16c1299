// Adds the files that the user drops or chooses, and puts a file to its usual use.
import { callTool, changeObject, commit } from './changes';
import { receive, send, showError } from './host';
import { browsedClip, fileName, library, mode, notice, pathsOf, selectedObject, setMode, state, stemOf } from './store';
import { addModel } from './things';
import type { Change, ContentFile } from './types';

type Added = { added: Pick<ContentFile, 'path' | 'kind'>[] };

/** Gives an object a picture, with the normal and specular maps that are named after it. */
export function changeTexture(name: string, texture: string | null): Change {
  const beside = (ending: string): string | undefined => pathsOf('image').find((path) => texture && path.startsWith(`${texture.replace(/\.[^.]*$/, ending)}.`));
  return changeObject(name, 'Paint', { texture, normalMap: beside('_normal'), specularMap: beside('_spec') });
}

export function browse(model: string): void {
  setMode('Animation');
  [library.value, browsedClip.value] = [model, null];
}

export function use({ path, kind }: Added['added'][number]): void {
  const hasClips = state.value.files.content.some((file) => file.path === path && file.clips.length > 0);
  if (kind === 'model' && hasClips) browse(path);
  else if (kind === 'model') addModel(path);
  else if (kind === 'fbx') void commit<Added>(callTool('addFiles', undefined, { files: [path] })).then((report) => report?.added.forEach(use));
  else if (kind === 'animation') void commit(callTool('load', `Open ${fileName(path)}`, { animation: path }));
  else if (kind === 'image' && selectedObject.value) void commit(changeTexture(selectedObject.value[0], path));
  else if (kind === 'image') notice.value = { kind: 'done', text: `Select an object, and then choose ${fileName(path)} to paint it.` };
  else notice.value = { kind: 'done', text: `In the Animation mode, put the sound ${stemOf(path)} at the playhead.` };
}

/** The studio checks only how a picture starts. The browser can tell whether the rest is sound too. */
async function checkPicture(file: File): Promise<void> {
  if (!/\.(png|jpe?g|webp)$/i.test(file.name)) return;
  const bitmap = await createImageBitmap(file).catch(() => Promise.reject(new Error(`${file.name}: is damaged, or is not a picture`)));
  bitmap.close();
}

export async function addFiles(files: File[]): Promise<void> {
  if (files.length === 0) return;
  notice.value = null;
  try {
    for (const file of files) {
      await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error(`${file.name}: can't be read. If it is a folder, move it into the project's folder instead`)));
      await checkPicture(file);
    }
    const listing = JSON.stringify(files.map(({ name, size }) => [name, size]));
    const reply = await send<Added>('add', new Blob([`${listing}\n`, ...files]));
    receive(reply.state);
    const added = reply.report?.added ?? [];
    const first = added.find(({ path }) => !/_(normal|spec)\.[^.]*$/.test(path));
    if (first?.kind === 'image' && selectedObject.value && mode.value !== 'Textures') setMode('Textures');
    if (first) use(first);
    notice.value ??= { kind: 'done', text: `Added ${added.map(({ path }) => path).join(', ')}` };
  } catch (error) {
    showError(error);
  }
}

export function watchDrops(): void {
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    void addFiles([...(event.dataTransfer?.files ?? [])]);
  });
}
