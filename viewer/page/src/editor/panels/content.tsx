// The project's files.
import type { JSX } from 'preact';
import { addFiles, use } from '../files';
import { fileUrl, showError } from '../host';
import { fileName, project, state } from '../store';
import type { ContentFile } from '../types';

const WORDS: Record<ContentFile['kind'], string> = { model: 'Model', fbx: 'FBX, to convert', image: 'Picture', sound: 'Sound', animation: 'Animation' };

export const Thumbnail = ({ path }: { path: string }): JSX.Element | null => (/\.ktx2$/i.test(path) ? null : <img src={fileUrl(path)} alt="" loading="lazy" draggable={false} />);

function Tile(file: ContentFile): JSX.Element {
  const { path, kind, clips, problem } = file;
  return (
    <button class={`tile ${problem ? 'broken' : kind}`} title={path} aria-pressed={path === project.value.animation} onClick={() => (problem ? showError(`${path} ${problem}`) : use(file))}>
      {kind === 'image' && <Thumbnail path={path} />}
      <span>{fileName(path)}</span>
      <small>{problem ? 'Can’t be read' : clips.length > 0 ? `${WORDS[kind]}, ${clips.length} ${clips.length === 1 ? 'clip' : 'clips'}` : WORDS[kind]}</small>
    </button>
  );
}

export function Content(): JSX.Element {
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => void addFiles([...(currentTarget.files ?? [])]).then(() => (currentTarget.value = ''));
  return (
    <div class="tiles">
      <label class="tile add"><span>Add files…</span><small>or drop them here</small><input type="file" multiple onChange={onChange} /></label>
      {state.value.files.content.map((file) => <Tile key={file.path} {...file} />)}
    </div>
  );
}
