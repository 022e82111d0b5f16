import type { ReactElement } from 'react';
import { BackendSwitch } from '../backend/backend-switch.tsx';
import { lazyView } from '../controls/lazy-view.tsx';
import { DataPanel } from '../data/data-panel.tsx';
import { DropVeil } from '../data/drop-veil.tsx';
import { GraphPanel } from '../graph/graph-panel.tsx';
import { Inspector } from '../inspector/inspector.tsx';
import { isPlain, useJob } from '../project/job.ts';
import { ProjectMenu, SaveState } from '../project/project-status.tsx';
import { RunButtons, StartNote } from '../run/run-buttons.tsx';
import { RunFigures } from '../run/run-figures.tsx';
import { isActive, useRun } from '../run/store.ts';
import { Banners } from './banners.tsx';
import { JobBar } from './job-bar.tsx';
import { BottomPanel } from './tabs.tsx';
import { ThemeSwitch } from './theme-switch.tsx';

const WordsPanel = lazyView(() => import('../record/words-panel.tsx'));

export function App(): ReactElement {
  return (
    <>
      <header className="top-bar">
        <h1>
          <img src="icon.svg" alt="" width={20} height={20} />
          <span>Nerv Studio</span>
        </h1>
        <ProjectMenu />
        <StartNote />
        <RunButtons />
      </header>
      <JobBar />
      <Banners />
      <Workspace />
      <footer className="status-bar">
        <BackendSwitch />
        <RunFigures />
        <SaveState />
        <ThemeSwitch />
      </footer>
      <DropVeil />
    </>
  );
}

function Workspace(): ReactElement {
  const plain = useJob(isPlain);
  const recording = useJob(({ task }) => task === 'keywords');
  const untrained = useRun((run) => !isActive(run) && !run.record && run.runs.length === 0);
  return (
    <main className={`workspace ${plain ? 'plain' : ''}`}>
      <DataPanel />
      <div className={`centre ${untrained ? 'untrained' : ''}`}>
        {plain ? recording && <WordsPanel /> : <GraphPanel />}
        <BottomPanel />
      </div>
      {!plain && <Inspector />}
    </main>
  );
}
