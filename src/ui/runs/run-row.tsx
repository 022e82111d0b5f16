import { CornerUpLeft, Trash2 } from 'lucide-react';
import { memo, type ReactElement } from 'react';
import { formatPercent } from '../../base/units.ts';
import type { EpochMetrics } from '../../train/events.ts';
import { bestEpoch, passedBest, type RunRecord } from '../../worker/runs/record.ts';
import { CvCaveat } from '../check/cv-caveat.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { TextInput } from '../controls/text-input.tsx';
import { colourOf } from '../curves/chart-view.ts';
import { isActive, useRun } from '../run/store.ts';
import { formatLoss, stateOf } from '../run/describe.ts';
import { showProblem } from '../shell/notices.ts';
import {
  chooseRun,
  MAX_RUN_NAME,
  removeRun,
  renameRun,
  startFrom,
  takeBest,
  toggleCompared,
} from './actions.ts';

export const RunRow = memo(function RunRow({ run }: { run: RunRecord }): ReactElement {
  const { id, name } = run;
  const busy = useRun(isActive);
  const current = useRun(({ record }) => record?.id === id);
  const colour = useRun(({ compared }) => compared.includes(id) && colourOf(id, compared));
  const phase = useRun((state) => (current && state.phase !== 'starting' ? state.phase : 'idle'));
  const best = bestEpoch(run);
  const passed = phase === 'idle' && passedBest(run);
  return (
    <tr aria-label={name} aria-current={current}>
      <td>
        <input
          type="checkbox"
          aria-label="Compare"
          style={colour ? { accentColor: `var(${colour})` } : undefined}
          checked={colour !== false}
          onChange={() => toggleCompared(id)}
        />
      </td>
      <td>
        <input
          type="radio"
          name="current-run"
          aria-label="Current run"
          checked={current}
          disabled={busy}
          onChange={() => chooseRun(run)}
        />
      </td>
      <td className="run-name" title={`${name}, begun ${new Date(run.startedAt).toLocaleString()}`}>
        <TextInput
          aria-label="Run name"
          maxLength={MAX_RUN_NAME}
          disabled={phase !== 'idle'}
          value={name}
          onCommit={(text) => renameRun(run, text.trim()).catch(showProblem)}
        />
      </td>
      <td className="muted">
        {stateOf(phase, run)}
        {run.unsaved && ', not saved'}
      </td>
      <td className="number">
        {passed ? (
          <button
            type="button"
            className="link"
            aria-label={`Take epoch ${passed} as a run`}
            title={`Epoch ${passed} did best, but the run's model is a later one. Take it as a run of its own.`}
            onClick={() => takeBest(run, passed).catch(showProblem)}
          >
            {passed}
          </button>
        ) : (
          (best?.epoch ?? '–')
        )}
        <span className="muted"> of {run.epochs.length}</span>
      </td>
      <td className="number">{best ? formatLoss(best.cvCe!) : '–'}</td>
      <td className="number">{best ? <Accuracy {...best} /> : '–'}</td>
      <td>
        <div className="row-buttons">
          <IconButton
            icon={CornerUpLeft}
            label="Start from this run"
            disabled={busy}
            onClick={() => startFrom(run)}
          />
          <IconButton
            icon={Trash2}
            label="Delete run"
            disabled={busy && current}
            onClick={() => removeRun(run).catch(showProblem)}
          />
        </div>
      </td>
    </tr>
  );
});

function Accuracy({ unit, cvAccuracy, cvUtteranceAccuracy, cvSpeakers }: EpochMetrics): ReactElement {
  const ofFrames = formatPercent(cvAccuracy!);
  return (
    <>
      <CvCaveat speakers={cvSpeakers} />{' '}
      {cvUtteranceAccuracy === undefined || unit ? (
        <span title={unit === 'tokens' ? 'Of tokens: 100 % less their error rate' : `Of ${unit ?? 'frames'}`}>
          {ofFrames}
        </span>
      ) : (
        <span title={`Of utterances. Frame accuracy is ${ofFrames}`}>
          {formatPercent(cvUtteranceAccuracy)}
        </span>
      )}
    </>
  );
}
