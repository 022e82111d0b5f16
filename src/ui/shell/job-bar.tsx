// The way in: the three jobs, and the steps of the one in hand.
import { Archive, Captions, Check, type LucideIcon, Mic, SlidersHorizontal } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { isOpen, type Task, TASKS } from '../../data/plan/plan.ts';
import { useCheck } from '../check/store.ts';
import { useIntake } from '../data/intake.ts';
import { returnToDemo } from '../data/roles.ts';
import { exportForWeb, useExport } from '../export/store.ts';
import { useHistory } from '../graph/history.ts';
import { suggestion, useJob } from '../project/job.ts';
import { useProject } from '../project/store.ts';
import { useClips } from '../record/store.ts';
import { isActive, makeCurrent, useRun } from '../run/store.ts';
import { clearProblem, showProblem } from './notices.ts';
import { showTab, usePanel } from './panel-store.ts';

interface Offer {
  readonly title: string;
  readonly help: string;
  readonly Icon: LucideIcon;
  /** The first step. */
  readonly data: string;
  /** The tabs that the last step leads to. */
  readonly views: readonly string[];
  /** Whether it leads to the export for the web too. */
  readonly web?: boolean;
}

const JOBS: Record<Task, Offer> = {
  frames: {
    title: 'Archives with alignments',
    help: 'Train an acoustic model on Kaldi, HTK or other features with a label for each frame.',
    Icon: Archive,
    data: 'Drop features',
    views: ['Results', 'Listen'],
  },
  keywords: {
    title: 'My own words',
    help: 'Record a few words, and take away a model that detects them in your own page.',
    Icon: Mic,
    data: 'Record words',
    views: ['Listen', 'Results'],
    web: true,
  },
  transcripts: {
    title: 'Recordings with transcripts',
    help: 'Train a recogniser, then transcribe or align with it.',
    Icon: Captions,
    data: 'Drop recordings',
    views: ['Listen', 'Align'],
    web: true,
  },
};

export function JobBar(): ReactElement {
  const { task, showsNetwork } = useJob();
  const locked = useRun(isActive);
  return (
    <nav className="job-bar" aria-label="Job">
      <div className="jobs">
        {TASKS.map((own) => {
          const { title, help, Icon } = JOBS[own];
          return (
            <button
              key={own}
              type="button"
              title={help}
              aria-pressed={own === task}
              disabled={locked && own !== task}
              onClick={() => own === task || pick(own).catch(showProblem)}
            >
              <Icon /> {title}
            </button>
          );
        })}
      </div>
      <Steps task={task} />
      {task !== 'frames' && (
        <button
          type="button"
          className="network-switch"
          aria-pressed={showsNetwork}
          aria-label="Network and settings"
          title="Shows the graph, every setting and every view."
          onClick={() => useJob.setState({ showsNetwork: !showsNetwork })}
        >
          <SlidersHorizontal /> <span className="wide-only">Network and settings</span>
        </button>
      )}
    </nav>
  );
}

/** A project that has anything of the user's for its present job is left as it is. */
async function pick(task: Task): Promise<void> {
  const hasData = useIntake.getState().sources.length + useClips.getState().words.length > 0;
  if (hasData || !suggestion()) {
    const { name } = useProject.getState();
    if (confirm(`Begin a new project for “${JOBS[task].title}”? “${name}” stays under Projects.`))
      await (await import('../project/transfer.ts')).newProject(task);
    return;
  }
  clearProblem();
  makeCurrent(undefined);
  useJob.setState({ picked: task });
  returnToDemo();
  useHistory.setState(useHistory.getInitialState());
  usePanel.setState(usePanel.getInitialState());
}

/** The step in hand, from 1. It holds still while the data is checked. */
function useStep(): number {
  const { status, result } = useCheck();
  const training = useRun(isActive);
  const trained = useRun(
    ({ record }) => record && [undefined, result?.identity].includes(record.dataIdentity),
  );
  const unheard = useClips(({ words, clips }) =>
    words.some((word) => !clips.some(({ label }) => label === word)),
  );
  const due = training ? 2 : trained ? 3 : result?.shape && !unheard ? 2 : 1;
  const [step, setStep] = useState(due);
  if (step !== due && (training || status.kind !== 'busy')) setStep(due);
  return step;
}

function Steps({ task }: { task: Task }): ReactElement {
  const { data, views, web } = JOBS[task];
  const isDemo = useIntake(({ sources }) => sources.length === 0) && task !== 'keywords';
  const training = useRun(isActive);
  const exporting = useExport(({ progress }) => progress !== undefined);
  const ofDrop = useIntake(({ drop }) => drop?.questions.some(isOpen));
  const asks = useCheck(({ decisions }) => decisions.some(isOpen)) || ofDrop;
  const at = useStep();
  const step = (number: number, content: ReactNode): ReactElement => (
    <li
      className={number < at ? 'done' : undefined}
      aria-hidden={!content}
      aria-current={number === at ? 'step' : undefined}
    >
      <span className="step-mark" aria-hidden>
        {number < at ? <Check /> : number}
      </span>
      {content}
    </li>
  );
  const uses = (
    <>
      {views.map((view) => (
        <button key={view} type="button" onClick={() => showTab(view)}>
          {view}
        </button>
      ))}
      {web && (
        <button type="button" disabled={exporting} onClick={() => exportForWeb().catch(showProblem)}>
          Export for the web
        </button>
      )}
    </>
  );
  return (
    <ol className="steps" aria-label="Steps">
      {step(1, at < 3 && (asks ? 'Answer the question' : isDemo ? 'Demo data' : data))}
      {step(2, at < 3 && (training ? 'Learning…' : 'Press Train'))}
      {step(3, at < 3 ? 'Try it out' : uses)}
    </ol>
  );
}
