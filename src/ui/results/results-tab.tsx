import { RotateCw, X } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { formatCount, formatPercent } from '../../base/units.ts';
import { UNKNOWN } from '../../data/class-names.ts';
import type { SetName } from '../../data/config.ts';
import type { ClipVerdict } from '../../engine/totals.ts';
import type { Summary } from '../../inference/results.ts';
import { useBackend } from '../backend/store.ts';
import { CvCaveat } from '../check/cv-caveat.tsx';
import { useCheck } from '../check/store.ts';
import { Hint } from '../controls/hint.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { Segments } from '../controls/segments.tsx';
import { Select } from '../controls/select.tsx';
import { useProject } from '../project/store.ts';
import { useRun } from '../run/store.ts';
import { ConfusionMatrix } from './confusion-matrix.tsx';
import { DecodingTools, useDecodings } from './decoding-tools.tsx';
import { Detection } from './keywords/detection.tsx';
import { Lists } from './lists.tsx';
import { cancelScoring, score, useResults, weightsKey } from './store.ts';
import { Timeline } from '../timeline/timeline.tsx';
import { TranscriptFigures, TranscriptFindings } from './transcript-findings.tsx';

const PREFERRED: readonly SetName[] = ['cv', 'test', 'train'];
const KEYWORD_VIEWS = ['Detection', 'Classes'] as const;

export default function ResultsTab(): ReactElement {
  const run = useRun(weightsKey);
  const status = useCheck((check) => check.status.kind);
  // False alarms are added one after another, and each is checked.
  const holds = useResults(({ keywords, about }) => keywords && about!.startsWith(`${run} `));
  if (!run)
    return (
      <Hint
        first="Train a model, or drop one."
        then="Its errors are shown here, by class, speaker and utterance."
      />
    );
  if ((status === 'busy' && !holds) || status === 'waiting')
    return (
      <Hint first="Waiting for the data." then="The Data panel says what is going on, or what is missing." />
    );
  return <Scored run={run} />;
}

/** The sets that can be scored, with what to call them. */
function useSets(): Map<SetName, string> {
  const files = useProject(({ data }) => data.files);
  const latest = useCheck(({ result }) => result?.report);
  const checking = useCheck(({ status }) => status.kind === 'busy');
  const [report, setReport] = useState(latest);
  if (!checking && report !== latest) setReport(latest);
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
  const about = useProject(({ data, frontEnd }) => {
    // A false alarm that is added is for the next run, and leaves these results as they are.
    const files = data.files.filter(({ label }) => label !== UNKNOWN);
    return `${run} ${JSON.stringify([{ ...data, files }, frontEnd, backend, decodings.id])}`;
  });
  const checking = useCheck(({ status }) => status.kind === 'busy');
  const [view, setView] = useState<(typeof KEYWORD_VIEWS)[number]>('Detection');
  const ofData = useCheck(({ result }) => result?.report.cvSpeakers);
  const speakers = useRun(({ record }) => record?.epochs.at(-1)?.cvSpeakers) ?? ofData;
  const { summary, transcripts, keywords, finishedOnAll, sameData, rates, weights, progress, problem } =
    useResults();
  useEffect(() => {
    const scored = useResults.getState();
    if (!checking && (scored.about !== about || scored.set !== set)) void score(set, about, decodings.choice);
  }, [set, about, decodings.choice, checking]);
  const detecting = keywords && view === 'Detection';
  const trainedOn = set === 'cv' && finishedOnAll;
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
        {keywords && <Segments label="View" choices={KEYWORD_VIEWS} value={view} onChange={setView} />}
        {keywords && (
          <Accuracy
            clips={(trainedOn && keywords.beforeFinishing) || keywords.clips}
            heldOut={trainedOn && keywords.beforeFinishing !== undefined}
          />
        )}
        {summary && !keywords && <Figures {...summary} />}
        {transcripts && <TranscriptFigures {...transcripts} />}
        {(summary ?? transcripts) && set === 'cv' && <CvCaveat speakers={speakers} />}
        {trainedOn && !detecting && (
          <span
            className="cv-caveat shared"
            title="The run finished on all the data, so this set flatters the model."
          >
            {keywords && 'matrix and lists: '}
            {sameData ? 'trained on' : 'perhaps trained on'}, not held out
          </span>
        )}
        {progress && <span className="muted one-line">{progress.task}</span>}
        {weights && (
          <span className="muted one-line" data-testid="scored">
            {weights}
          </span>
        )}
        {isRecogniser && <DecodingTools {...decodings} />}
        <IconButton
          icon={progress ? X : RotateCw}
          label={progress ? 'Cancel' : 'Score again'}
          onClick={() => (progress ? cancelScoring() : score(set, about, decodings.choice))}
        />
      </div>
      {progress && <Meter label="Scoring" share={progress.fraction} />}
      <Problem message={problem} />
      {summary &&
        (detecting ? <Detection keywords={keywords} summary={summary} /> : <Findings summary={summary} />)}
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

function Accuracy({ clips, heldOut }: { clips: readonly ClipVerdict[]; heldOut?: boolean }): ReactElement {
  const right = clips.filter(({ label, guess }) => label === guess).length;
  return (
    <p className="muted result-figures">
      {heldOut ? 'Accuracy while held out' : 'Accuracy'}{' '}
      <b data-testid="result-utterance-accuracy">{formatPercent(right / clips.length)}</b>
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
