import { ChevronsDown, ChevronsUp } from 'lucide-react';
import type { ComponentType, KeyboardEvent, ReactElement } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { isAugmenting } from '../../data/augment/options.ts';
import type { Project } from '../../train/project.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { lazyView } from '../controls/lazy-view.tsx';
import { CurvesTab } from '../curves/curves-tab.tsx';
import { isPlain, useJob } from '../project/job.ts';
import { useProject } from '../project/store.ts';
import { RunState } from '../run/run-figures.tsx';
import { showTab, usePanel } from './panel-store.ts';

interface Tab {
  readonly name: string;
  /** It is mounted only while it is shown. */
  readonly View: ComponentType;
  /** Whether it comes and goes with the graph. */
  readonly advanced?: boolean;
  serves?(project: Project): boolean;
}

const TABS: readonly Tab[] = [
  { name: 'Curves', View: CurvesTab },
  { name: 'Runs', View: lazyView(() => import('../runs/runs-tab.tsx')) },
  { name: 'Results', View: lazyView(() => import('../results/results-tab.tsx')) },
  { name: 'Listen', View: lazyView(() => import('../listen/listen-tab.tsx')) },
  {
    name: 'Align',
    View: lazyView(() => import('../align/align-tab.tsx')),
    serves: ({ frontEnd }) => frontEnd.text !== undefined,
  },
  {
    name: 'Augmentation',
    View: lazyView(() => import('../augmentation/augmentation-tab.tsx')),
    serves: ({ augmentation }) => isAugmenting(augmentation),
  },
  { name: 'Profile', View: lazyView(() => import('../run/profile-tab.tsx')), advanced: true },
  { name: 'Combine', View: lazyView(() => import('../combine/combine-tab.tsx')), advanced: true },
  { name: 'Benchmark', View: lazyView(() => import('../benchmark/benchmark-tab.tsx')), advanced: true },
];

export function BottomPanel(): ReactElement {
  const { tab: wanted, enlarged } = usePanel();
  const plain = useJob(isPlain);
  const tabs = useProject(
    useShallow((project) =>
      TABS.filter(({ advanced, serves }) => !(plain && advanced) && (serves?.(project) ?? true)),
    ),
  );
  const { name: tab, View } = tabs.find(({ name }) => name === wanted) ?? tabs[0];
  return (
    <section
      className={`bottom-panel ${enlarged ? 'enlarged' : ''}`}
      aria-label="Training and results"
      data-drop={tab}
    >
      <div className="tab-bar">
        <div role="tablist" aria-label="Views" onKeyDown={moveByArrow}>
          {tabs.map(({ name }) => (
            <button
              key={name}
              type="button"
              role="tab"
              data-drop={name}
              aria-selected={name === tab}
              tabIndex={name === tab ? 0 : -1}
              onClick={() => showTab(name)}
              onFocus={() => showTab(name)}
            >
              {name}
            </button>
          ))}
        </div>
        <RunState />
        <IconButton
          icon={enlarged ? ChevronsDown : ChevronsUp}
          label={enlarged ? 'Shrink the panel' : 'Enlarge the panel'}
          onClick={() => usePanel.setState({ enlarged: !enlarged })}
        />
      </div>
      <div key={tab} className="tab-view" role="tabpanel" aria-label={tab} tabIndex={0}>
        <View />
      </div>
    </section>
  );
}

function moveByArrow({ key, target, currentTarget }: KeyboardEvent<HTMLElement>): void {
  const tabs = [...currentTarget.querySelectorAll('button')];
  const at = tabs.indexOf(target as HTMLButtonElement);
  const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[key];
  if (next !== undefined) tabs.at(next % tabs.length)!.focus();
}
