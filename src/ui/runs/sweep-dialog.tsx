import { X } from 'lucide-react';
import { type ReactElement, useMemo, useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import { counted } from '../../base/units.ts';
import { Dialog } from '../controls/dialog.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { choicesOf, toText } from '../forms/fields.ts';
import { useProject } from '../project/store.ts';
import { sweep } from '../run/actions.ts';
import { showTab } from '../shell/panel-store.ts';
import type { Setting } from './settings.ts';
import { type Axis, type PlannedRun, planSweep, sweepable } from './sweep-plan.ts';

export function SweepDialog({ onClose }: { onClose(): void }): ReactElement {
  const project = useProject();
  const all = useMemo(() => sweepable(project), [project]);
  const axisFor = (key: string): Axis => ({ setting: all.find((setting) => setting.key === key)!, text: '' });
  const [axes, setAxes] = useState(() => [axisFor('update.learningRate')]);
  const [seeds, setSeeds] = useState(() => axisFor('seed'));
  const unused = all.filter(({ key }) => ![...axes, seeds].some(({ setting }) => setting.key === key));

  const { runs, problem } = useMemo((): { runs: PlannedRun[]; problem?: string } => {
    try {
      return { runs: planSweep(project, [...axes, seeds]) };
    } catch (error) {
      return { runs: [], problem: messageOf(error) };
    }
  }, [project, axes, seeds]);
  const start = (): void => {
    void sweep(runs);
    showTab('Curves');
    onClose();
  };

  return (
    <Dialog title="Sweep" onClose={onClose}>
      <p className="muted">
        Every combination is trained afresh, one after another, and drawn together. List the values with
        spaces between them.
      </p>
      <div className="sweep-axes">
        {axes.map((axis, i) => (
          <div key={i}>
            <select
              aria-label={`Setting ${i + 1}`}
              value={axis.setting.key}
              onChange={({ target }) => setAxes(axes.with(i, axisFor(target.value)))}
            >
              {all
                .filter((setting) => setting === axis.setting || unused.includes(setting))
                .map(({ key, title }) => (
                  <option key={key} value={key}>
                    {title}
                  </option>
                ))}
            </select>
            <Values
              label={`Values ${i + 1}`}
              axis={axis}
              onChange={(changed) => setAxes(axes.with(i, changed))}
            />
            <IconButton
              icon={X}
              label={`Remove setting ${i + 1}`}
              onClick={() => setAxes(axes.toSpliced(i, 1))}
            />
          </div>
        ))}
        <div>
          <span>Seeds</span>
          <Values label="Seeds" axis={seeds} onChange={setSeeds} />
        </div>
      </div>
      <button
        type="button"
        className="link"
        disabled={unused.length === 0}
        onClick={() => setAxes([...axes, axisFor(unused[0].key)])}
      >
        Add a setting
      </button>
      <div className="dialog-foot">
        <p role="status" className={problem ? 'refusal' : 'muted'}>
          {problem ?? summaryOf(runs)}
        </p>
        <button type="button" className="primary" disabled={runs.length === 0} onClick={start}>
          Start sweep
        </button>
      </div>
    </Dialog>
  );
}

function Values({
  label,
  axis,
  onChange,
}: {
  label: string;
  axis: Axis;
  onChange(axis: Axis): void;
}): ReactElement {
  return (
    <input
      type="text"
      aria-label={label}
      spellCheck={false}
      placeholder={hintFor(axis.setting)}
      value={axis.text}
      onChange={({ target }) => onChange({ ...axis, text: target.value })}
    />
  );
}

function hintFor({ field, value }: Setting): string {
  const choices = choicesOf(field)?.map(toText).join(' ');
  return choices ? `any of ${choices}` : `now ${toText(value) || 'auto'}`;
}

function summaryOf(runs: readonly PlannedRun[]): string {
  if (runs.length === 0) return 'Give some values or seeds.';
  return `${counted(runs.length, 'run')}, beginning with ${runs[0].name}.`;
}
