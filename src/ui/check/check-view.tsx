import type { ReactElement } from 'react';
import { formatCount } from '../../base/units.ts';
import type { DataReport, SetReport } from '../../data/check/report.ts';
import { alphabetText, CV_CAVEATS, splitText } from '../../data/check/report-text.ts';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { Section } from '../controls/section.tsx';
import { useIntake } from '../data/intake.ts';
import { LockedInRun } from '../run/locked-in-run.tsx';
import { Findings } from './findings.tsx';
import { Histogram } from './histogram.tsx';
import { cancelCheck, checkAgain, useCheck } from './store.ts';

/** If `brief`, it is folded until it has something to say. */
export function CheckView({ brief }: { brief: boolean }): ReactElement {
  const report = useCheck((check) => check.result?.report);
  const failed = useCheck(({ status }) => status.kind === 'failed');
  return (
    <Section title="Check" note={<Verdict />} folded={brief && !failed && !report?.findings.length}>
      {report && <Findings findings={report.findings.filter(({ severity }) => severity === 'error')} />}
      {report && report.sets.length > 0 && <Figures report={report} />}
      {report && <Findings findings={report.findings.filter(({ severity }) => severity !== 'error')} />}
      <Activity />
    </Section>
  );
}

function Verdict(): ReactElement {
  const verdict = useCheck(({ status, result }) => {
    if (status.kind === 'done') return result?.shape ? 'ready' : 'refused';
    return status.kind === 'busy' ? 'checking' : status.kind;
  });
  return (
    <span className={`verdict ${verdict}`} data-testid="verdict">
      {verdict}
    </span>
  );
}

function Activity(): ReactElement | null {
  const status = useCheck((check) => check.status);
  const isDemo = useIntake(({ sources }) => sources.length === 0);
  if (status.kind === 'done' && isDemo) return null;
  if (status.kind === 'busy') {
    return (
      <div className="activity">
        <span className="muted one-line">{status.progress.task}</span>
        <button type="button" onClick={cancelCheck}>
          Cancel
        </button>
        <Meter label="Check" share={status.progress.fraction} />
      </div>
    );
  }
  return (
    <>
      {status.kind === 'failed' && <Problem message={status.message} />}
      {status.kind === 'waiting' && <p className="muted">It starts when the points above are settled.</p>}
      <LockedInRun>
        <button type="button" title="Reads the files again, as they are on disk now" onClick={checkAgain}>
          Check again
        </button>
      </LockedInRun>
    </>
  );
}

function Figures({ report }: { report: DataReport }): ReactElement {
  const { sets, classes, split, cvSpeakers } = report;
  const caveat = cvSpeakers && CV_CAVEATS[cvSpeakers];
  const streams = Object.keys(sets[0].widths);
  const row = (name: string, cell: (set: SetReport) => string): ReactElement => (
    <tr key={name}>
      <th scope="row">{name}</th>
      {sets.map((set) => (
        <td key={set.name}>{cell(set)}</td>
      ))}
    </tr>
  );
  return (
    <>
      <table className="figures" aria-label="Sets">
        <thead>
          <tr>
            <td />
            {sets.map(({ name }) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {row('Utterances', (set) => formatCount(set.utterances))}
          {sets.some((set) => set.skippedUtterances) &&
            row('Skipped', (set) => formatCount(set.skippedUtterances))}
          {row('Frames', (set) => formatCount(set.frames))}
          {sets.some((set) => set.examples !== set.frames) &&
            row('Selected', (set) => formatCount(set.examples))}
          {row('Hours', (set) => set.hours.toFixed(2))}
          {streams.map((stream) =>
            row(streams.length > 1 ? `Width, ${stream}` : 'Width', (set) =>
              String(set.widths[stream] ?? '–'),
            ),
          )}
        </tbody>
      </table>
      {(split || caveat) && (
        <p className="muted" data-testid="split">
          {split && splitText(split)} {caveat?.long}
        </p>
      )}
      {report.text ? (
        <p data-testid="alphabet">{alphabetText(report)}</p>
      ) : (
        classes.count > 0 && <Histogram weights={sets[0].histogram} classes={classes} />
      )}
    </>
  );
}
