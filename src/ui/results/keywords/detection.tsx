// A keyword model's misses and false alarms, and the threshold that trades one for the other.
import { FileAudio, X } from 'lucide-react';
import { type ReactElement, useEffect, useId, useMemo } from 'react';
import { counted, formatCount, formatDuration, formatPercent } from '../../../base/units.ts';
import type { SetName } from '../../../data/config.ts';
import type { Sound } from '../../../data/types.ts';
import type { ClipVerdict } from '../../../engine/totals.ts';
import type { Summary } from '../../../inference/results.ts';
import type { KeywordResults } from '../../../worker/models/review.ts';
import { FileButton } from '../../controls/file-button.tsx';
import { IconButton } from '../../controls/icon-button.tsx';
import { Meter } from '../../controls/meter.tsx';
import { PlayButton } from '../../controls/play-button.tsx';
import { Problem } from '../../controls/problem.tsx';
import { NotAWord } from '../../record/not-a-word.tsx';
import { isActive, useRun } from '../../run/store.ts';
import { callWorker } from '../../worker-client.ts';
import { useResults, weightsKey } from '../store.ts';
import './detection.css';
import { TradeOffPlot } from './plot.tsx';
import { cancelSearch, followWeights, forget, search, setThreshold, useSearched } from './store.ts';
import { anHour, logOddsOf, SCALE, thresholdAt, type TradeOff, tradeOffOf, upperBound } from './trade-off.ts';

const MOST_ROWS = 100;

interface Alarm {
  readonly place: string;
  readonly word: string;
  readonly score: number;
  /** Stands for its sound. */
  readonly source: object;
  load(): Promise<Sound | undefined>;
}

export function Detection({
  keywords,
  summary,
}: {
  keywords: KeywordResults;
  summary: Summary;
}): ReactElement {
  const results = useResults();
  const { weights } = results;
  const run = useRun(weightsKey);
  const locked = useRun(isActive);
  useEffect(() => followWeights(`${run} ${weights}`), [run, weights]);
  const recordings = useSearched((searched) => searched.recordings);
  const { threshold } = keywords;
  const { clips, name } = evidenceIn(keywords, results);
  const tradeOff = useMemo(() => {
    const others = recordings.map(({ seconds, detections }) => ({
      seconds,
      scores: detections.map(({ score }) => score),
    }));
    return tradeOffOf(clips, others);
  }, [clips, recordings]);
  const alarms = useMemo(() => {
    const inClips = (clips === keywords.clips ? keywords.clips : []).filter(({ label }) => label === 0);
    const all: Alarm[] = [
      ...inClips.map((clip) => ({
        place: clip.name,
        word: summary.classes[clip.keyword].name,
        score: clip.score,
        source: clip,
        load: () => callWorker((studio) => studio.models.sound(clip.id)),
      })),
      ...recordings.flatMap(({ name: file, detections }) =>
        detections.map((found) => ({
          place: `${formatDuration(found.start)} in ${file}`,
          word: found.label,
          score: found.score,
          source: found,
          load: async () => found.sound,
        })),
      ),
    ];
    return all.sort((a, b) => b.score - a.score).slice(0, MOST_ROWS);
  }, [clips, keywords.clips, recordings, summary]);
  return (
    <div className="detection">
      <figure>
        <TradeOffPlot
          tradeOff={tradeOff}
          threshold={threshold}
          onChange={locked ? undefined : setThreshold}
        />
        <Threshold threshold={threshold} locked={locked} />
      </figure>
      <div className="detection-side" tabIndex={0}>
        <Figures tradeOff={tradeOff} threshold={threshold} clips={name} />
        <Recordings />
        <Alarms alarms={alarms.filter(({ score }) => score >= threshold)} />
      </div>
    </div>
  );
}

/** The clips that the figures rest on, and what they may truly be called. */
function evidenceIn(
  { clips, beforeFinishing }: KeywordResults,
  { set, sameData, finishedOnAll }: { set?: SetName; sameData?: boolean; finishedOnAll?: boolean },
): { clips: readonly ClipVerdict[]; name: string } {
  if (set === 'test') return { clips, name: 'in the test set' };
  if (set === 'cv' && beforeFinishing)
    return { clips: beforeFinishing, name: 'held out, as scored before the run trained on them too' };
  if (!sameData) return { clips, name: 'that it may have been trained on' };
  return { clips, name: set === 'cv' && !finishedOnAll ? 'held out' : 'that it was trained on' };
}

function Threshold({ threshold, locked }: { threshold: number; locked: boolean }): ReactElement {
  const id = useId();
  const text = threshold.toFixed(3);
  return (
    <figcaption title="A word is detected from this score on. It is stored in the model, for Listen and every export.">
      <label htmlFor={id}>Threshold</label>
      <input
        id={id}
        type="range"
        min={SCALE.least}
        max={SCALE.most}
        step={SCALE.step}
        disabled={locked}
        value={logOddsOf(threshold)}
        aria-valuetext={text}
        onChange={({ target }) => setThreshold(thresholdAt(target.valueAsNumber))}
      />
      <b data-testid="threshold">{text}</b>
    </figcaption>
  );
}

function Figures({
  tradeOff,
  threshold,
  clips,
}: {
  tradeOff: TradeOff;
  threshold: number;
  clips: string;
}): ReactElement {
  const { words, seconds } = tradeOff;
  const { missed, falseAlarms } = tradeOff.at(threshold);
  const rate = (count: number): string => {
    const value = anHour(count, seconds);
    return value < 10 && count > 0 ? value.toFixed(1) : formatCount(value);
  };
  return (
    <dl className="detection-figures">
      <div data-testid="missed">
        <dt>Words missed</dt>
        <dd>
          <b>{words > 0 ? formatPercent(missed / words, 1) : '–'}</b>
          {formatCount(missed)} of {counted(words, 'clip')} {clips}
        </dd>
      </div>
      <div data-testid="false-alarms">
        <dt>False alarms an hour</dt>
        <dd>
          <b>{seconds > 0 ? rate(falseAlarms) : '–'}</b>
          {seconds > 0
            ? `${formatCount(falseAlarms)} in ${lengthOf(seconds)} of other sound, so the true rate may be up to ${rate(upperBound(falseAlarms))}`
            : 'Not measured: these clips are all words'}
        </dd>
      </div>
    </dl>
  );
}

function lengthOf(seconds: number): string {
  return seconds < 120 ? `only ${formatCount(seconds)} s` : `${formatCount(seconds / 60)} min`;
}

function Recordings(): ReactElement {
  const { recordings, hearing, problem } = useSearched();
  return (
    <>
      {hearing ? (
        <div className="activity">
          <span className="muted one-line">Listening to {hearing.name}…</span>
          <button type="button" onClick={cancelSearch}>
            Stop looking
          </button>
          <Meter label="Looking for false alarms" share={hearing.share} />
        </div>
      ) : (
        <div className="searched">
          <FileButton takes="files" onPick={search}>
            <FileAudio /> Find false alarms…
          </FileButton>
          {recordings.length === 0 && (
            <span className="muted">Choose a long, new recording without your words.</span>
          )}
          {recordings.map((recording, i) => (
            <span key={i} className="source">
              <span className="one-line">{recording.name}</span>
              <IconButton icon={X} label={`Leave out ${recording.name}`} onClick={() => forget(recording)} />
            </span>
          ))}
        </div>
      )}
      <Problem message={problem} />
    </>
  );
}

function Alarms({ alarms }: { alarms: readonly Alarm[] }): ReactElement | null {
  if (alarms.length === 0) return null;
  return (
    <table className="rows" aria-label="False alarms">
      <thead>
        <tr>
          <th colSpan={2}>{alarms.length < MOST_ROWS ? 'False alarm' : `The ${MOST_ROWS} highest`}</th>
          <th>Taken for</th>
          <th className="number">Score</th>
          <td />
        </tr>
      </thead>
      <tbody>
        {alarms.map(({ place, word, score, source, load }) => (
          <tr key={`${place} ${score}`}>
            <td>
              <PlayButton name={place} load={load} />
            </td>
            <th scope="row" title={place}>
              {place}
            </th>
            <td>{word}</td>
            <td className="number">{score.toFixed(3)}</td>
            <td>
              <NotAWord source={source} load={load} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
