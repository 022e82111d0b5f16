import { type ReactElement, useEffect, useState } from 'react';
import { formatCount, formatPercent } from '../../base/units.ts';
import type { SetName } from '../../data/config.ts';
import type { Summary } from '../../inference/results.ts';
import { useBackend } from '../backend/store.ts';
import { CvCaveat } from '../check/cv-caveat.tsx';
import { useCheck } from '../check/store.ts';
import { Hint } from '../controls/hint.tsx';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { Select } from '../controls/select.tsx';
import { useProject } from '../project/store.ts';
import { useRun } from '../run/store.ts';
import { ConfusionMatrix } from './confusion-matrix.tsx';
import { DecodingTools, useDecodings } from './decoding-tools.tsx';
import { Lists } from './lists.tsx';
import { cancelScoring, score, useResults, weightsKey } from './store.ts';
import { Timeline } from './timeline.tsx';
import { TranscriptFigures, TranscriptFindings } from './transcript-findings.tsx';

const PREFERRED: readonly SetName[] = ['cv', 'test', 'train'];

export default function ResultsTab(): ReactElement {
  const run = useRun(weightsKey);
  const status = useCheck((check) => check.status.kind);
  if (!run)
    return (
      <Hint
        first="Train a model, or drop one."
        then="Its errors are shown here, by class, speaker and utterance."
      />
    );
  if (status === 'busy' || status === 'waiting')
    return (
      <Hint first="Waiting for the data." then="The Data panel says what is going on, or what is missing." />
    );
  return <Scored run={run} />;
}

/** The sets that can be scored, with what to call them. */
function useSets(): Map<SetName, string> {
  const files = useProject(({ data }) => data.files);
  const report = useCheck(({ result }) => result?.report);
  const split = report?.split;
  const has = (name: SetName): boolean =>
    name === 'train' ||
    Boolean(report?.sets.some((set) => set.name === name)) ||
    files.some(({ set, role }) => set === name && role === 'features');
  return new Map(
    PREFERRED.filter(has).map((name) => [name, split && name === 'train' ? 'train and cv' : name]),
  );
}

function Scored({ run }: { run: string }): ReactElement {
  const sets = useSets();
  const [wanted, setWanted] = useState<SetName>();
  const set = wanted && sets.has(wanted) ? wanted : [...sets.keys()][0];
  const backend = useBackend((state) => state.choice);
  const isRecogniser = useRun(({ record }) => record?.project.frontEnd.text !== undefined);
  const decodings = useDecodings();
  const about = useProject(({ data, frontEnd }) =>
    JSON.stringify([run, data, frontEnd, backend, decodings.id]),
  );
  const ofData = useCheck(({ result }) => result?.report.cvSpeakers);
  const speakers = useRun(({ record }) => record?.epochs.at(-1)?.cvSpeakers) ?? ofData;
  const { summary, transcripts, rates, weights, progress, problem } = useResults();
  useEffect(() => {
    const scored = useResults.getState();
    if (scored.about !== about || scored.set !== set) void score(set, about, decodings.choice);
  }, [set, about, decodings.choice]);
  return (
    <div className="tool-view results">
      <div className="tool-row">
        <Select
          aria-label="Scored set"
          value={set}
          choices={[...sets.keys()]}
          nameOf={(name) => sets.get(name)!}
          onChange={setWanted}
        />
        {summary && <Figures {...summary} />}
        {transcripts && <TranscriptFigures {...transcripts} />}
        {(summary ?? transcripts) && set === 'cv' && <CvCaveat speakers={speakers} />}
        {progress && <span className="muted one-line">{progress.task}</span>}
        {weights && (
          <span className="muted one-line" data-testid="scored">
            {weights}
          </span>
        )}
        {isRecogniser && <DecodingTools {...decodings} />}
        <button
          type="button"
          onClick={() => (progress ? cancelScoring() : score(set, about, decodings.choice))}
        >
          {progress ? 'Cancel' : 'Score again'}
        </button>
      </div>
      {progress && <Meter label="Scoring" share={progress.fraction} />}
      <Problem message={problem} />
      {summary && <Findings summary={summary} />}
      {transcripts && (
        <TranscriptFindings
          results={transcripts}
          sets={[...sets].flatMap(([own, name]) => (rates?.[own] ? [[name, rates[own]] as const] : []))}
        />
      )}
    </div>
  );
}

function Figures({ frameAccuracy, utteranceAccuracy, crossEntropy, frames }: Summary): ReactElement {
  return (
    <p className="muted result-figures">
      {utteranceAccuracy !== undefined && (
        <>
          Utterance accuracy{' '}
          <b data-testid="result-utterance-accuracy">{formatPercent(utteranceAccuracy)}</b>{' '}
        </>
      )}
      Frame accuracy <b data-testid="result-accuracy">{formatPercent(frameAccuracy)}</b> Cross entropy{' '}
      <b>{crossEntropy.toFixed(3)}</b> Frames <b>{formatCount(frames)}</b>
    </p>
  );
}

function Findings({ summary }: { summary: Summary }): ReactElement {
  const shown = useResults((state) => state.shown);
  const cell = useResults(({ chosen }) => chosen?.cell);
  return (
    <>
      <div className="result-panes">
        <ConfusionMatrix summary={summary} />
        <Lists summary={summary} />
      </div>
      {shown && (
        <Timeline
          key={shown.utterance.id}
          title={shown.utterance.name}
          example={shown.example}
          nameOf={(id) => summary.classes[id]?.name ?? String(id)}
          marked={cell}
        />
      )}
    </>
  );
}
