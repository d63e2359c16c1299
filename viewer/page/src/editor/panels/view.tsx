// The 3D view's frame: its buttons, and the messages that lie over it.
import type { JSX } from 'preact';
import { Toggle } from '../controls/fields';
import { type Tool, browsedClip, notice, shows, snaps, stageProblems, state, tool } from '../store';
import type { Viewport } from '../view/viewport';

const TOOLS: [Tool, string, string][] = [['translate', 'Move', 'G'], ['rotate', 'Rotate', 'R'], ['scale', 'Scale', 'S']];
const VIEWS = [['front', 'Front', 1], ['side', 'Side', 3], ['top', 'Top', 7]] as const;

function Messages(): JSX.Element {
  const problems = [state.value.animationProblem ?? [], stageProblems.value].flat();
  return (
    <div class="messages">
      {problems.map((problem) => <p key={problem} class="error">{problem}</p>)}
      {browsedClip.value && <p>Playing the clip {browsedClip.value.name}<button onClick={() => (browsedClip.value = null)}>Back to the animation</button></p>}
      {notice.value && <p class={notice.value.kind} role="alert">{notice.value.text}<button aria-label="Dismiss" onClick={() => (notice.value = null)}>×</button></p>}
    </div>
  );
}

export function ViewPanel({ viewport }: { viewport: Viewport }): JSX.Element {
  return (
    <main class="view">
      <div class="bar">
        <span class="group">
          {TOOLS.map(([own, words, key]) => <button key={own} title={`${words} (${key})`} aria-pressed={own === tool.value} onClick={() => (tool.value = own)}>{words}</button>)}
        </span>
        <span title="Hold Ctrl to switch it for one drag"><Toggle label="Snap" value={snaps.value} change={(value) => void (snaps.value = value)} /></span>
        <span class="group">
          {VIEWS.map(([view, words, key]) => <button key={view} title={`Numpad ${key}`} onClick={() => viewport.camera.look(view)}>{words}</button>)}
          <button title="Show the selection (F)" onClick={() => viewport.frameSelection()}>Frame</button>
        </span>
        {Object.entries(shows).map(([name, own]) => <Toggle key={name} label={name} value={own.value} change={(value) => void (own.value = value)} />)}
        <input id="volume" type="range" aria-label="Volume" title="Volume" min="0" max="1" step="0.05" defaultValue="0.7" />
      </div>
      <div class="holder" ref={(holder) => void (holder && viewport.area.parentNode !== holder && holder.append(viewport.area))} />
      <Messages />
    </main>
  );
}
