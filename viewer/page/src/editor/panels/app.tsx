// The screen's layout.
import type { JSX } from 'preact';
import { type Mode, TABS, mode, pending, refusal, tab } from '../store';
import type { Viewport } from '../view/viewport';
import { Ai } from './ai';
import { AnimationMode } from './animation';
import { BonesMode } from './bones';
import { Content } from './content';
import { ExportDialog } from './export';
import { History } from './history';
import { Outliner } from './outliner';
import { PhysicsMode } from './physics';
import { PropsMode } from './props';
import { Saves } from './saves';
import { TexturesMode } from './textures';
import { Timeline } from './timeline';
import { Toolbar } from './toolbar';
import { ViewPanel } from './view';

const DETAILS: Record<Mode, () => JSX.Element> = { Props: PropsMode, Physics: PhysicsMode, Animation: AnimationMode, Textures: TexturesMode, Bones: BonesMode };
const DOCK: Record<(typeof TABS)[number], () => JSX.Element> = { Content, Timeline, History, Saves, AI: Ai };

export function Refusal(): JSX.Element | null {
  return refusal.value === null ? null : <div class="refusal" role="alert"><h1>The project can’t be edited</h1><p>{refusal.value}</p></div>;
}

function Details(): JSX.Element {
  const Panel = DETAILS[mode.value];
  return <aside class="details" aria-label="Details"><Panel /></aside>;
}

function Busy(): JSX.Element {
  return <span class="busy" role="status" aria-busy={pending.value > 0}>{pending.value > 0 ? 'Working…' : 'Saved'}</span>;
}

function Dock(): JSX.Element {
  const Panel = DOCK[tab.value];
  return (
    <section class="dock">
      <div class="tabs" role="tablist">
        {TABS.map((own) => <button key={own} role="tab" aria-selected={own === tab.value} onClick={() => (tab.value = own)}>{own}</button>)}
        <Busy />
      </div>
      <div class="tab" role="tabpanel"><Panel /></div>
    </section>
  );
}

export function App({ viewport }: { viewport: Viewport }): JSX.Element {
  return (
    <>
      <Toolbar />
      <Outliner />
      <ViewPanel viewport={viewport} />
      <Details />
      <Dock />
      <ExportDialog />
      <Refusal />
    </>
  );
}
