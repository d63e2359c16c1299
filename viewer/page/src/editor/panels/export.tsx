// Writes the project as a resource.
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { callTool, commit } from '../changes';
import { Buttons, ChoiceField, Hint, Row, Toggle } from '../controls/fields';
import { isExporting, notice, setup } from '../store';

const name = signal('my-scene');
const language = signal<'javascript' | 'typescript' | 'lua' | 'csharp'>('javascript');
const options = { upperBody: signal(false), once: signal(false), force: signal(false) };
const problem = signal('');

async function write(event: Event): Promise<void> {
  event.preventDefault();
  const flags = Object.fromEntries(Object.entries(options).map(([flag, { value }]) => [flag, value]));
  const dir = `exports/${name.value}`;
  const report = await commit<{ warnings: string[] }>(callTool('export', undefined, { dir, ...(language.value === 'javascript' ? {} : { [language.value]: true }), ...flags }));
  problem.value = report ? '' : (notice.value?.text ?? '');
  const text = [`Exported to ${setup.value.folder}/${dir}`, 'Run it with whipcord serve, or copy it into a server’s resources folder.', ...(report?.warnings ?? [])].join('\n');
  notice.value = report ? { kind: report.warnings.length > 0 ? 'warning' : 'done', text } : null;
  if (report) isExporting.value = options.force.value = false;
}

export function ExportDialog(): JSX.Element | null {
  if (!isExporting.value) return null;
  const close = (): void => void ([isExporting.value, problem.value] = [false, '']);
  const toggle = (flag: keyof typeof options, label: string): JSX.Element => <Toggle label={label} value={options[flag].value} change={(value) => void (options[flag].value = value)} />;
  return (
    <dialog aria-label="Export" ref={(dialog) => void (dialog && !dialog.open && dialog.showModal())} onClose={close}>
      <form onSubmit={(event) => void write(event)}>
        <h2>Export a resource</h2>
        <Row label="Name"><input aria-label="The resource’s name" required pattern="[^.\/\\][^\/\\]*" title="A folder’s name, which doesn’t start with a dot" value={name.value} onInput={({ currentTarget }) => (name.value = currentTarget.value)} /></Row>
        <ChoiceField label="Language" value={language.value} options={[['javascript', 'JavaScript'], ['typescript', 'TypeScript'], ['lua', 'Lua'], ['csharp', 'C#']]} change={(own) => void (language.value = own)} />
        {toggle('upperBody', 'Play only the upper body, so that players can walk')}
        {toggle('once', 'Play it once, and not again after each pause')}
        {problem.value && <><p class="error" role="alert">{problem.value}</p>{toggle('force', 'Write over files that have been edited')}</>}
        <Hint>It goes into the project’s folder exports, with the models, pictures and sounds that it needs.</Hint>
        <Buttons><button type="button" onClick={close}>Cancel</button><button class="primary">Export</button></Buttons>
      </form>
    </dialog>
  );
}
