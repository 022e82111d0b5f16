import type { ReactElement } from 'react';
import { sum } from '../../base/lists.ts';
import { formatCount } from '../../base/units.ts';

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
  const tallest = Math.max(1, ...bars);
  return (
    <figure className="histogram" aria-label={title}>
      <figcaption>
        <span>
          {title}: {formatCount(examples)} {examples === 1 ? 'example' : 'examples'}
        </span>
        {examples > 0 && (
          <span className="muted">
            {formatCount(lengths[0])} to {formatCount(lengths.at(-1)!)} rows, mean {formatCount(mean)}
          </span>
        )}
      </figcaption>
      <svg viewBox={`0 0 ${BARS} 1`} preserveAspectRatio="none" role="img" aria-label="Examples by length">
        <path d={bars.map((count, bar) => `M${bar} 1v${-count / tallest}h0.8V1z`).join('')} />
      </svg>
      <p className="muted">
        <span>0</span>
        <span>{formatCount(scale)} rows</span>
      </p>
    </figure>
  );
}
