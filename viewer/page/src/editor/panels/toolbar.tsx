// The bar at the top: the modes, undo, and the ways out.
import type { JSX } from 'preact';
import { redo, undo } from '../changes';
import { post, showError } from '../host';
import { MODES, isExporting, mode, notice, project, setMode, state } from '../store';

async function tryIt(): Promise<void> {
  // A browser lets a page open a tab only while it handles the click.
  const tab = open('', 'whipcord-try');
  notice.value = { kind: 'done', text: 'Starting a server…' };
  try {
    const { url, warnings } = (await (await post('try', '')).json()) as { url: string; warnings: string[] };
    tab?.location.replace(url);
    notice.value = { kind: warnings.length > 0 ? 'warning' : 'done', text: [`Play at ${url}`, ...warnings].join('\n') };
  } catch (error) {
    tab?.close();
    showError(error);
  }
}

export function Toolbar(): JSX.Element {
  const { steps, done } = state.value.history;
  return (
    <header class="toolbar">
      <strong>Whipcord studio</strong>
      <nav aria-label="Modes">
        {MODES.map((own, index) => <button key={own} aria-pressed={own === mode.value} onClick={() => setMode(own)}><kbd>{index + 1}</kbd>{own}</button>)}
      </nav>
      <button disabled={done === 0} title={`Undo ${steps[done - 1]?.label ?? ''} (Ctrl+Z)`} onClick={undo}>Undo</button>
      <button disabled={done === steps.length} title={`Redo ${steps[done]?.label ?? ''} (Ctrl+Shift+Z)`} onClick={redo}>Redo</button>
      <span class="file">{project.value.animation}</span>
      <button onClick={() => void tryIt()}>Try it</button>
      <button class="primary" onClick={() => (isExporting.value = true)}>Export…</button>
    </header>
  );
}
