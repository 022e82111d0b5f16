import { Pause, Play, RotateCcw, Square, StepForward } from 'lucide-react';
import type { ReactElement } from 'react';
import { Segments } from '../controls/segments.tsx';
import { ExportButtons } from '../export/export-buttons.tsx';
import { chooseStart, pause, reset, resume, step, stop, train } from './actions.ts';
import { ResumeButton } from './resume-button.tsx';
import { useStart } from './start-now.ts';
import { isActive, useRun, waiting } from './store.ts';

const WAYS = ['Afresh', 'Go on'] as const;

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

/** Says what a press of Train would start from and offers the other way, and during a run says what that run did. */
export function StartNote(): ReactElement {
  const start = useStart();
  const running = useRun((state) => {
    const { phase, record: run } = state;
    if (phase === 'starting' || !run) return '';
    const more = state.queue[0]?.id === run.id ? waiting(state).length : 0;
    return `${run.name}${run.from ? `, from ${run.from}` : ''}${more > 0 ? ` · ${more} more to come` : ''}`;
  });
  return (
    <div className="start-note">
      <span id="start-note" className="one-line muted" data-testid="start" title={start?.help ?? running}>
        {start?.words ?? running}
      </span>
      {start?.mayGoOn && (
        <Segments
          label="Train starts"
          choices={WAYS}
          value={WAYS[Number(start.goesOn)]}
          onChange={(way) => chooseStart(way === 'Go on')}
        />
      )}
    </div>
  );
}
