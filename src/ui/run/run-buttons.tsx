import { Pause, Play, RotateCcw, Square, StepForward } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { useCheck } from '../check/store.ts';
import { ExportButtons } from '../export/export-buttons.tsx';
import { useProject } from '../project/store.ts';
import { pause, reset, resume, step, stop, train } from './actions.ts';
import { ResumeButton } from './resume-button.tsx';
import { startOf } from './start.ts';
import { isActive, useRun } from './store.ts';

/** One button does all of these, so that it keeps its place and the keyboard's focus. */
const MAIN_BUTTON = {
  idle: { label: 'Train', icon: Play, act: train },
  starting: { label: 'Pause', icon: Pause, act: undefined },
  running: { label: 'Pause', icon: Pause, act: pause },
  paused: { label: 'Continue', icon: Play, act: resume },
  stopping: { label: 'Pause', icon: Pause, act: undefined },
};

export function RunButtons(): ReactElement {
  const phase = useRun((run) => run.phase);
  const mayReset = useRun((run) => !isActive(run) && run.record !== undefined);
  const { label, icon: Icon, act } = MAIN_BUTTON[phase];
  const controls = [
    {
      name: 'Reset',
      help: 'Forget the weights. The run stays in the list.',
      Sign: RotateCcw,
      press: mayReset && reset,
    },
    { name: 'Step', help: 'Train on one batch, and pause.', Sign: StepForward, press: act && step },
    {
      name: 'Stop',
      help: 'End the run, and keep its weights.',
      Sign: Square,
      press: phase !== 'idle' && phase !== 'stopping' && stop,
    },
  ];
  return (
    <div className="button-row run-buttons">
      {/* First, so that the others keep their places when it comes and goes. */}
      <ResumeButton />
      <ExportButtons />
      {controls.map(({ name, help, Sign, press }) => (
        <button
          key={name}
          type="button"
          aria-label={name}
          title={help}
          aria-disabled={!press}
          onClick={press || undefined}
        >
          <Sign /> <span className="wide-only">{name}</span>
        </button>
      ))}
      <button
        type="button"
        className="primary"
        aria-disabled={!act}
        aria-describedby="start-note"
        onClick={act}
      >
        <Icon /> {label}
      </button>
    </div>
  );
}

/** Says what a press of Train would start from, and during a run what that run did. */
export function StartNote(): ReactElement {
  const project = useProject();
  const record = useRun((run) => (isActive(run) ? undefined : run.record));
  const data = useCheck(({ result }) => result);
  const start = useMemo(() => startOf(project, record, data), [project, record, data]);
  const running = useRun(({ phase, record: run, queue }) => {
    if (phase === 'idle') return undefined;
    if (phase === 'starting' || !run) return '';
    return `${run.name}${run.from ? `, from ${run.from}` : ''}${queue.length > 0 ? ` · ${queue.length} more to come` : ''}`;
  });
  return (
    <span
      id="start-note"
      className="start-note one-line muted"
      data-testid="start"
      title={running ?? start.help}
    >
      {running ?? start.words}
    </span>
  );
}
