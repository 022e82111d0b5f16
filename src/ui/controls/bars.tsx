import type { ReactElement, SVGProps } from 'react';

/** With more, a gap between bars would be thinner than a pixel. */
const MAX_SPACED_BARS = 64;
/** Of the full height, so that an outlier can be seen. */
const LOWEST = 0.025;

interface Props extends SVGProps<SVGSVGElement> {
  readonly label: string;
  readonly heights: readonly number[];
  /** The place of a bar that stands out. */
  readonly pointed?: number;
}

/** A bar chart with no axes, stretched over the box that the style sheet gives it. */
export function Bars({ label, heights, pointed, ...rest }: Props): ReactElement {
  const highest = Math.max(...heights);
  const width = heights.length > MAX_SPACED_BARS ? 1 : 0.8;
  const outlines = heights.map((height, i) =>
    height > 0 ? `M${i} 1v${-Math.max(height / highest, LOWEST)}h${width}V1z` : '',
  );
  return (
    <svg
      {...rest}
      className="bars"
      role="img"
      aria-label={label}
      viewBox={`0 0 ${heights.length} 1`}
      preserveAspectRatio="none"
    >
      <path d={outlines.join('')} />
      {pointed !== undefined && <path className="pointed" d={outlines[pointed]} />}
    </svg>
  );
}
