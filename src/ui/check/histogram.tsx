import { type PointerEvent, type ReactElement, useMemo, useState } from 'react';
import { range } from '../../base/lists.ts';
import { formatCount } from '../../base/units.ts';
import type { Classes } from '../../data/types.ts';
import { Bars } from '../controls/bars.tsx';

/** About one to a pixel. The classes are sorted, so bars that stand for many lose nothing of the shape. */
const MAX_BARS = 256;

/** The training frames of each class, commonest first, by their square root: silence would dwarf the rest. */
export function Histogram({
  weights,
  classes,
}: {
  weights: readonly number[];
  classes: Classes;
}): ReactElement {
  const order = useMemo(() => [...weights.keys()].sort((a, b) => weights[b] - weights[a]), [weights]);
  const [pointed, setPointed] = useState<number>();
  const bars = Math.min(order.length, MAX_BARS);
  const classAt = (bar: number): number => order[Math.floor((bar * order.length) / bars)];
  const heights = range(bars).map((bar) => Math.sqrt(weights[classAt(bar)]));
  const describe = (label: number): string =>
    `class ${classes.names?.[label] ?? label}: ${formatCount(weights[label])}`;
  const point = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.max(0, Math.min(bars - 1, Math.floor(((clientX - left) / width) * bars))));
  };

  return (
    <figure className="histogram">
      <figcaption>
        <span>{formatCount(classes.count)} classes</span>
        <span className="muted">frames, √ scale</span>
      </figcaption>
      <Bars
        label="Training frames by class"
        heights={heights}
        pointed={pointed}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      />
      <p className="muted">
        <span className="one-line">{describe(classAt(pointed ?? 0))}</span>
        {pointed === undefined && <span className="one-line">{describe(order.at(-1)!)}</span>}
      </p>
    </figure>
  );
}
