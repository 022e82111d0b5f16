import type { ReactElement } from 'react';
import { sum } from '../../base/lists.ts';
import { counted, formatCount } from '../../base/units.ts';
import { Bars } from '../controls/bars.tsx';

const BARS = 48;

interface Props {
  readonly title: string;
  /** How many examples have each length. */
  readonly counts: ReadonlyMap<number, number>;
  /** The length at the right end of the scale. */
  readonly scale: number;
}

export function Lengths({ title, counts, scale }: Props): ReactElement {
  const lengths = [...counts.keys()].sort((a, b) => a - b);
  const examples = sum([...counts.values()]);
  const mean = sum(lengths.map((length) => length * counts.get(length)!)) / examples;
  const bars = Array<number>(BARS).fill(0);
  for (const [length, count] of counts) bars[Math.max(0, Math.ceil((BARS * length) / scale) - 1)] += count;
  return (
    <figure className="histogram" aria-label={title}>
      <figcaption>
        <span>
          {title}: {counted(examples, 'example')}
        </span>
        {examples > 0 && (
          <span className="muted">
            {formatCount(lengths[0])} to {formatCount(lengths.at(-1)!)} rows, mean {formatCount(mean)}
          </span>
        )}
      </figcaption>
      <Bars label="Examples by length" heights={bars} />
      <p className="muted">
        <span>0</span>
        <span>{formatCount(scale)} rows</span>
      </p>
    </figure>
  );
}
