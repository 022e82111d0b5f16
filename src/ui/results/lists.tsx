import { ArrowLeft } from 'lucide-react';
import { type ReactElement, useMemo, useState } from 'react';
import { range } from '../../base/lists.ts';
import { formatCount, formatPercent } from '../../base/units.ts';
import type { Summary, Tally } from '../../inference/results.ts';
import { Filter } from '../controls/filter.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Segments } from '../controls/segments.tsx';
import { chooseCell, showUtterance, useResults } from './store.ts';

const KINDS = ['Confusions', 'Classes', 'Speakers', 'Utterances'] as const;
type Kind = (typeof KINDS)[number];

/** The rest is reached by the filter. */
const MOST_ROWS = 200;

interface Row {
  readonly name: string;
  readonly count: number;
  readonly share?: number;
  readonly current?: boolean;
  open?(): void;
}

export function Lists({ summary }: { summary: Summary }): ReactElement {
  const [kind, setKind] = useState<Kind>('Confusions');
  const [filter, setFilter] = useState('');
  const { chosen, shown } = useResults();
  const rows = useMemo(() => rowsOf(summary, kind, filter.trim().toLowerCase()), [summary, kind, filter]);
  if (chosen) {
    const [label, guess] = [chosen.cell.label, chosen.cell.guess].map((id) => summary.classes[id!]?.name);
    const examples = chosen.examples.map((tally) => ({
      ...tally,
      current: tally.id === shown?.utterance.id,
      open: () => showUtterance(tally),
    }));
    return (
      <div className="result-list">
        <div className="list-head">
          <IconButton
            icon={ArrowLeft}
            label="Back to the lists"
            onClick={() => useResults.setState({ chosen: undefined })}
          />
          <strong className="one-line">
            {guess === undefined ? `Examples of ${label}` : `${label} taken for ${guess}`}
          </strong>
        </div>
        <Table name="Examples" rows={examples} unit={summary.unit} />
      </div>
    );
  }
  return (
    <div className="result-list">
      <div className="list-head">
        <Segments label="List" choices={KINDS} value={kind} onChange={setKind} />
        <Filter value={filter} onChange={setFilter} />
      </div>
      {kind === 'Speakers' && summary.speakers.length === 0 ? (
        <p className="muted">The data names no speakers. Add an utt2spk file.</p>
      ) : (
        <Table
          name={kind}
          rows={rows}
          unit={kind === 'Utterances' ? 'frames' : summary.unit}
          share={kind === 'Confusions' ? 'Of the label' : 'Accuracy'}
        />
      )}
    </div>
  );
}

function rowsOf(summary: Summary, kind: Kind, filter: string): Row[] {
  const matches = ({ name }: Tally): boolean => name.toLowerCase().includes(filter);
  if (kind === 'Confusions') return confusionsOf(summary, summary.classes.map(matches));
  const { tallies, open } = {
    Classes: { tallies: summary.classes, open: ({ id }: Tally) => chooseCell({ label: id }) },
    Speakers: { tallies: summary.speakers, open: undefined },
    Utterances: { tallies: summary.utterances, open: showUtterance },
  }[kind];
  return tallies
    .filter((tally) => tally.count > 0 && matches(tally))
    .map((tally) => ({ ...tally, share: tally.right / tally.count, open: open && (() => open(tally)) }))
    .sort((a, b) => a.share - b.share || b.count - a.count)
    .slice(0, MOST_ROWS);
}

function confusionsOf({ classes, confusion }: Summary, wanted: readonly boolean[]): Row[] {
  const { labels, guesses, counts } = confusion;
  return range(counts.length)
    .filter((i) => labels[i] !== guesses[i] && (wanted[labels[i]] || wanted[guesses[i]]))
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, MOST_ROWS)
    .map((i) => ({
      name: `${classes[labels[i]].name} → ${classes[guesses[i]].name}`,
      count: counts[i],
      share: counts[i] / classes[labels[i]].count,
      open: () => chooseCell({ label: labels[i], guess: guesses[i] }),
    }));
}

interface TableProps {
  readonly name: string;
  readonly rows: readonly Row[];
  readonly unit: Summary['unit'];
  /** Heads the column of shares, if there is one. */
  readonly share?: string;
}

function Table({ name, rows, unit, share }: TableProps): ReactElement {
  if (rows.length === 0) return <p className="muted">There are none.</p>;
  return (
    <div key={name} className="list-body" tabIndex={0}>
      <table className="rows" aria-label={name}>
        <thead>
          <tr>
            <th>{name === 'Confusions' ? 'Label → taken for' : name}</th>
            <th className="number">{unit === 'frames' ? 'Frames' : 'Utterances'}</th>
            {share && <th className="number">{share}</th>}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, i) => (
            <tr key={i} aria-current={row.current}>
              <th scope="row" title={row.name}>
                {row.open ? (
                  <button type="button" className="link" onClick={row.open}>
                    {row.name}
                  </button>
                ) : (
                  row.name
                )}
              </th>
              <td className="number">{formatCount(row.count)}</td>
              {share && <td className="number">{formatPercent(row.share!, 1)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
