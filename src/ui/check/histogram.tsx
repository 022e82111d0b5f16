import { type PointerEvent, type ReactElement, useMemo, useState } from 'react';
import { formatCount } from '../../base/units.ts';
import type { Classes } from '../../data/types.ts';

/** About one to a pixel. The classes are sorted, so bars that stand for many lose nothing of the shape. */
const MAX_BARS = 256;
/** With more, a gap between bars would be thinner than a pixel. */
const MAX_SPACED_BARS = 64;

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
  const outline = (bar: number): string => {
    const height = Math.sqrt(weights[classAt(bar)] / (weights[order[0]] || 1));
    return `M${bar} 1v${-height}h${bars > MAX_SPACED_BARS ? 1 : 0.8}V1z`;
  };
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
      <svg
        viewBox={`0 0 ${bars} 1`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Training frames by class"
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
      >
        <path d={Array.from({ length: bars }, (_, bar) => outline(bar)).join('')} />
        {pointed !== undefined && <path className="pointed" d={outline(pointed)} />}
      </svg>
      <p className="muted">
        <span className="one-line">{describe(classAt(pointed ?? 0))}</span>
        {pointed === undefined && <span className="one-line">{describe(order.at(-1)!)}</span>}
      </p>
    </figure>
  );
}
