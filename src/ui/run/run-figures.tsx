import { type ReactElement, useMemo } from 'react';
import { formatCount, formatDuration } from '../../base/units.ts';
import type { Project } from '../../train/project.ts';
import { keptEpoch, type RunRecord } from '../../worker/runs/record.ts';
import { useProject } from '../project/store.ts';
import { differ, isActive, type Phase, useRun } from './store.ts';
import { stateOf } from './describe.ts';

const shown = ({ phase, record }: { phase: Phase; record?: RunRecord }): RunRecord | undefined =>
  phase === 'starting' ? undefined : record;

export function RunState(): ReactElement {
  const state = useRun((run) => stateOf(run.phase, shown(run)));
  // The runs of a sweep differ from the project on purpose.
  const ran = useRun((run) => (isActive(run) ? undefined : run.record?.project));
  return (
    <>
      <Outdated ran={ran} />
      <span className={`run-state ${state.toLowerCase()}`} data-testid="state">
        {state}
      </span>
    </>
  );
}

export function RunFigures(): ReactElement {
  const live = useRun(isActive);
  const record = useRun(shown);
  const latest = record?.latest;
  const speed = (live ? latest : (record?.epochs.at(-1) ?? latest))?.framesPerSecond;
  const kept = record && keptEpoch(record);
  return (
    <dl className="run-figures">
      <Figure
        name="Epoch"
        value={
          latest &&
          `${Math.max(latest.epoch, record.epochs.length)} / ${latest.epochs ?? record.project.schedule.epochs}`
        }
      />
      <Figure name="Step" value={latest && formatCount(latest.step)} />
      <Figure name="Rate" value={latest && String(Number(latest.learningRate.toPrecision(3)))} />
      <Figure name="Frames/s" value={speed === undefined ? undefined : formatCount(speed)} />
      {kept === undefined ? (
        <Figure
          name="Time left"
          value={live && latest ? `≤ ${formatDuration(latest.secondsLeft)}` : undefined}
        />
      ) : (
        <Figure name="Epoch kept" value={String(kept)} />
      )}
    </dl>
  );
}

function Outdated({ ran }: { ran?: Project }): ReactElement {
  const now = useProject();
  const outdated = useMemo(() => ran && differ(ran, now), [ran, now]);
  return (
    <span
      className="outdated one-line"
      title="The curves and the model to export are from before your last changes."
    >
      {outdated && 'earlier settings'}
    </span>
  );
}

function Figure({ name, value = '–' }: { name: string; value?: string }): ReactElement {
  return (
    <div>
      <dt>{name}</dt>
      <dd data-testid={name}>{value}</dd>
    </div>
  );
}
