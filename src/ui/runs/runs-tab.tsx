import { type ReactElement, useMemo, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { RunRecord } from '../../worker/runs/record.ts';
import { download } from '../controls/download.ts';
import { Hint } from '../controls/hint.tsx';
import { useProject } from '../project/store.ts';
import { dropQueue, resumeSweep } from '../run/actions.ts';
import { allRuns, isActive, useRun, waiting } from '../run/store.ts';
import { showProblem } from '../shell/notices.ts';
import { showTab } from '../shell/panel-store.ts';
import { RunRow } from './run-row.tsx';
import { differences } from './settings.ts';
import { SweepDialog } from './sweep-dialog.tsx';

export default function RunsTab(): ReactElement {
  const runs = useRun(useShallow(allRuns));
  const compared = useRun((run) => run.compared);
  const busy = useRun(isActive);
  const [planning, setPlanning] = useState(false);
  const ticked = useMemo(() => runs.filter(({ id }) => compared.includes(id)), [runs, compared]);
  const chosen = ticked.length > 0 ? ticked : runs;
  const cutOff = useRun(({ queue }) => queue.length > 0) && !busy;
  const sweepButton = cutOff ? (
    <>
      <button type="button" onClick={resumeSweep}>
        Resume sweep
      </button>
      <button type="button" onClick={dropQueue}>
        End sweep
      </button>
    </>
  ) : (
    <button type="button" disabled={busy} onClick={() => setPlanning(true)}>
      Sweep…
    </button>
  );
  return (
    <>
      {runs.length === 0 && !cutOff ? (
        <Hint
          first={
            <>
              Press <strong>Train</strong>, or sweep over values and seeds.
            </>
          }
          then="Every run is kept here, with its settings, curves and model."
        >
          {sweepButton}
        </Hint>
      ) : (
        <>
          <div className="tool-row runs-tools">
            {sweepButton}
            <button type="button" disabled={ticked.length === 0} onClick={() => showTab('Curves')}>
              Overlay curves
            </button>
            <span className="muted one-line">
              {ticked.length < 2 && 'Tick two runs to see how they differ.'}
            </span>
            <button type="button" onClick={() => downloadCsv('epochs', chosen).catch(showProblem)}>
              Epochs CSV
            </button>
            <button type="button" onClick={() => downloadCsv('curves', chosen).catch(showProblem)}>
              Curves CSV
            </button>
          </div>
          <RunTable runs={runs} />
          {ticked.length > 1 && <Differences runs={ticked} />}
        </>
      )}
      {planning && <SweepDialog onClose={() => setPlanning(false)} />}
    </>
  );
}

function RunTable({ runs }: { runs: readonly RunRecord[] }): ReactElement {
  const queue = useRun(useShallow(waiting));
  const all = useRun(({ compared }) => runs.every(({ id }) => compared.includes(id)));
  return (
    <table className="rows run-table" aria-label="Runs">
      <thead>
        <tr>
          <td>
            <input
              type="checkbox"
              aria-label="Compare all"
              title="Compare all"
              checked={all}
              onChange={() => useRun.setState({ compared: all ? [] : runs.map(({ id }) => id) })}
            />
          </td>
          <th title="The current run is exported and scored, and Train can go on from it">Use</th>
          <th className="run-name">Run</th>
          <th>State</th>
          <th className="number">Best epoch</th>
          <th className="number">cv loss</th>
          <th className="number">cv accuracy</th>
          <td />
        </tr>
      </thead>
      <tbody>
        {runs.toReversed().map((run) => (
          <RunRow key={run.id} run={run} />
        ))}
        {queue.map(({ name }) => (
          <tr key={name} className="muted">
            <td colSpan={2} />
            <td className="run-name queued">{name}</td>
            <td colSpan={5}>Queued</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Differences({ runs }: { runs: readonly RunRecord[] }): ReactElement {
  const rows = useMemo(() => differences(runs), [runs]);
  if (rows.length === 0) return <p className="tool-row muted">These runs have the same settings.</p>;
  return (
    <table className="rows differences" aria-label="Settings that differ">
      <thead>
        <tr>
          <th scope="col">Settings that differ</th>
          {runs.map(({ id, name }) => (
            <th key={id} scope="col" title={name} style={{ width: `${100 / runs.length}%` }}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, title, values }) => (
          <tr key={key}>
            <th scope="row" title={key}>
              {title}
            </th>
            {values.map((value, i) => (
              <td key={runs[i].id} title={value}>
                {value || '–'}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

async function downloadCsv(kind: 'epochs' | 'curves', runs: readonly RunRecord[]): Promise<void> {
  const writers = await import('./csv.ts');
  download(new Blob([writers[`${kind}Csv`](runs)]), `${useProject.getState().name} ${kind}.csv`);
}
