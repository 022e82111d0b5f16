import { type ReactElement, useMemo, useState } from 'react';
import { counted, formatCount, formatPercent } from '../../base/units.ts';
import type { ErrorRates, ScoredUtterance } from '../../inference/error-rates.ts';
import type { TranscriptResults } from '../../worker/models/transcripts.ts';
import { Filter } from '../controls/filter.tsx';
import { PlayButton } from '../controls/play-button.tsx';
import { ShortList } from '../controls/short-list.tsx';
import { callWorker } from '../worker-client.ts';
import { MarkedText } from './marked-text.tsx';
import './transcripts.css';

const MOST_SPEAKERS = 200;

interface Props {
  readonly results: TranscriptResults;
  /** Those that have been scored, by what they are called. */
  readonly sets: readonly (readonly [string, ErrorRates])[];
}

export function TranscriptFigures({ evaluation, units }: TranscriptResults): ReactElement {
  const { wordErrorRate, tokenErrorRate, substitutions, deletions, insertions } = evaluation;
  const kinds = `${formatCount(substitutions)} substituted, ${formatCount(deletions)} deleted, ${formatCount(insertions)} inserted`;
  return (
    <p className="muted result-figures">
      Word errors{' '}
      <b data-testid="result-word-errors" title={kinds}>
        {formatPercent(wordErrorRate)}
      </b>{' '}
      {units === 'letters' ? 'Letter' : 'Phone'} errors{' '}
      <b data-testid="result-token-errors">{formatPercent(tokenErrorRate)}</b>
    </p>
  );
}

export function TranscriptFindings({ results, sets }: Props): ReactElement {
  const { evaluation, utterances, units, notes } = results;
  const [filter, setFilter] = useState('');
  const [speaker, setSpeaker] = useState<string>();
  const worstFirst = useMemo(
    () =>
      utterances
        .map((own) => ({
          ...own,
          errors: own.edits.replaceAll('=', '').length,
          text: [own.key, own.speaker, ...own.reference, '\n', ...own.hypothesis].join(' ').toLowerCase(),
        }))
        .sort((a, b) => b.errors - a.errors || a.reference.length - b.reference.length),
    [utterances],
  );
  const sought = filter.trim().toLowerCase();
  const shown = worstFirst.filter(
    (own) => (speaker === undefined || own.speaker === speaker) && own.text.includes(sought),
  );
  const head = (title: string): ReactElement => (
    <thead>
      <tr>
        <th>{title}</th>
        <th className="number">Words</th>
        <th className="number" title="Word error rate">
          WER
        </th>
        <th className="number" title={`Error rate of the ${units}`}>
          {units === 'letters' ? 'LER' : 'PER'}
        </th>
      </tr>
    </thead>
  );
  return (
    <>
      {notes.map((note) => (
        <p key={note} className="muted decoding-note">
          {note}
        </p>
      ))}
      <div className="result-panes transcript-panes">
        <div className="list-body" tabIndex={0}>
          <table className="rows" aria-label="Sets">
            {head('Set')}
            <tbody>
              {sets.map(([name, rates]) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <Rates {...rates} />
                </tr>
              ))}
            </tbody>
          </table>
          {evaluation.speakers.length > 0 && (
            <table className="rows" aria-label="Speakers">
              {head(
                evaluation.speakers.length > MOST_SPEAKERS ? `Worst ${MOST_SPEAKERS} speakers` : 'Speaker',
              )}
              <tbody>
                {evaluation.speakers.slice(0, MOST_SPEAKERS).map((own) => (
                  <tr key={own.speaker} aria-current={own.speaker === speaker}>
                    <th scope="row" title={own.speaker}>
                      <button
                        type="button"
                        className="link"
                        aria-pressed={own.speaker === speaker}
                        onClick={() => setSpeaker(own.speaker === speaker ? undefined : own.speaker)}
                      >
                        {own.speaker}
                      </button>
                    </th>
                    <Rates {...own} />
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </div>
        <div className="result-list">
          <div className="list-head">
            <span className="muted one-line">
              {counted(shown.length, 'utterance')}
              {speaker !== undefined && ` of ${speaker}`}, worst first:{' '}
              <span className="marked-text">
                <del>said</del> <ins>heard</ins>
              </span>
            </span>
            <Filter placeholder="Filter by word, key or speaker" value={filter} onChange={setFilter} />
          </div>
          <div key={`${speaker} ${sought}`} className="list-body utterances" tabIndex={0}>
            <ShortList label="Utterances" items={shown} first={100}>
              {(own) => <Utterance key={own.id} utterance={own} />}
            </ShortList>
          </div>
        </div>
      </div>
    </>
  );
}

function Rates({ words, wordErrorRate, tokenErrorRate }: ErrorRates): ReactElement {
  return (
    <>
      <td className="number">{formatCount(words)}</td>
      <td className="number">{formatPercent(wordErrorRate, 1)}</td>
      <td className="number">{formatPercent(tokenErrorRate, 1)}</td>
    </>
  );
}

function Utterance({ utterance }: { utterance: ScoredUtterance }): ReactElement {
  const { id, key } = utterance;
  return (
    <li>
      <PlayButton name={key} load={() => callWorker((studio) => studio.models.sound(id))} />
      <MarkedText {...utterance} />
      <span className="muted one-line" title={key}>
        {key}
      </span>
    </li>
  );
}
