import { Download } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { counted, firstFew, formatCount } from '../../base/units.ts';
import type { AlignmentSummary } from '../../worker/models/alignment.ts';
import { useCheck } from '../check/store.ts';
import { Filter } from '../controls/filter.tsx';
import { Hint } from '../controls/hint.tsx';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { useProject } from '../project/store.ts';
import { weightsKey } from '../results/store.ts';
import { useRun } from '../run/store.ts';
import { showProblem } from '../shell/notices.ts';
import './align.css';
import { Intervals } from './intervals.tsx';
import { alignAll, cancelAligning, downloadAlignment, showAligned, useAlignment } from './store.ts';

const [FITS_SHOWN, FAULTS_SHOWN, WORDS_SHOWN] = [50, 3, 12];

export default function AlignTab(): ReactElement {
  const run = useRun(weightsKey);
  const status = useCheck((check) => check.status.kind);
  if (!run)
    return (
      <Hint
        first="Train a recogniser, or drop one."
        then="It finds when each word is said, and gives TextGrids for Praat."
      />
    );
  if (status === 'busy' || status === 'waiting')
    return (
      <Hint first="Waiting for the data." then="The Data panel says what is going on, or what is missing." />
    );
  return <Aligned run={run} />;
}

function Aligned({ run }: { run: string }): ReactElement {
  const about = useProject(({ data, frontEnd }) => JSON.stringify([run, data, frontEnd]));
  const { summary, progress, problem, shown } = useAlignment();
  useEffect(() => {
    if (useAlignment.getState().about !== about) void alignAll(about);
  }, [about]);
  return (
    <div className="tool-view alignment">
      <div className="tool-row">
        <span className="muted one-line" data-testid="aligned">
          {summary ? `${counted(summary.fits.length, 'utterance')} aligned` : progress?.task}
          {summary && summary.unaligned.length > 0 && `, and ${formatCount(summary.unaligned.length)} not`}
        </span>
        {summary && summary.fits.length > 0 && (
          <>
            <button
              type="button"
              title="A zip file with one for each recording"
              onClick={() => downloadAlignment('textgrids').catch(showProblem)}
            >
              <Download /> TextGrids
            </button>
            <button
              type="button"
              title="A line for each word"
              onClick={() => downloadAlignment('ctm').catch(showProblem)}
            >
              <Download /> CTM
            </button>
          </>
        )}
        <button type="button" onClick={() => (progress ? cancelAligning() : alignAll(about))}>
          {progress ? 'Cancel' : 'Align again'}
        </button>
      </div>
      {progress && <Meter label="Aligning" share={progress.fraction} />}
      <Problem message={problem} />
      {summary && <Utterances summary={summary} current={shown?.utterance.key} />}
      {summary && shown && <Intervals key={shown.utterance.key} example={shown} units={summary.units} />}
    </div>
  );
}

function Utterances({ summary, current }: { summary: AlignmentSummary; current?: string }): ReactElement {
  const { fits, unaligned, unspelt, units } = summary;
  const [filter, setFilter] = useState('');
  const sought = filter.trim().toLowerCase();
  const found = fits.filter(({ key, text }) => `${key} ${text}`.toLowerCase().includes(sought));
  return (
    <div className="result-list">
      <div className="list-head">
        <span className="muted one-line">The worst fit to its text first. 1 is a perfect fit.</span>
        <Filter value={filter} onChange={setFilter} />
      </div>
      <div className="list-body" tabIndex={0}>
        {unspelt.length > 0 && (
          <p className="muted">
            Words that cannot be spelt, and have no {units}: {firstFew(unspelt, WORDS_SHOWN)}
          </p>
        )}
        {unaligned.length > 0 && (
          <ShortList label="Not aligned" items={[...unaligned.entries()]} first={FAULTS_SHOWN}>
            {([i, { key, cause }]) => (
              <li key={i} className="unaligned">
                <span>–</span>
                <span className="one-line" title={key}>
                  {key}
                </span>
                <span>{cause}</span>
              </li>
            )}
          </ShortList>
        )}
        <ShortList label="Aligned utterances" items={found} first={FITS_SHOWN}>
          {({ key, fit, text }) => (
            <li key={key} aria-current={key === current}>
              <span>{fit.toFixed(2)}</span>
              <button
                type="button"
                className="link"
                title={key}
                onClick={() => showAligned(key).catch(showProblem)}
              >
                <span className="one-line">{key}</span>
              </button>
              <span className="one-line">{text}</span>
            </li>
          )}
        </ShortList>
      </div>
    </div>
  );
}
