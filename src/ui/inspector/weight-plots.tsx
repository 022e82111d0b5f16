import { type ReactElement, useEffect, useRef } from 'react';
import type { WeightSummary } from '../../analysis/weight-summary.ts';
import { formatCount } from '../../base/units.ts';
import { Bars } from '../controls/bars.tsx';
import { type Figure, formatValue } from '../graph/figures/figures.ts';
import { useLikeness } from '../graph/figures/likeness.ts';
import { useInspection, useWanted } from '../graph/figures/watch.ts';
import { useTheme } from '../shell/theme.ts';
import { Facts } from './facts.tsx';

/** Colours are full from this many times the root mean square, so that one outlier does not fade the rest. */
const FULL_COLOUR = 2.5;

const FIGURES: Record<string, Figure<WeightSummary>> = {
  shape: {
    title: 'Shape',
    help: 'Inputs by outputs.',
    text: ({ rows, cols }) => `${formatCount(rows)} × ${formatCount(cols)}`,
  },
  mean: { title: 'Mean', help: 'Of all the values.', text: ({ mean }) => formatValue(mean) },
  rms: { title: 'Root mean square', help: 'Of all the values.', text: ({ rms }) => formatValue(rms) },
};

export default function WeightPlots(): ReactElement {
  const { parameter, weights, problem } = useInspection();
  const wanted = useWanted((state) => state.parameter);
  const source = useLikeness()?.sources.get(wanted!);
  if (source === undefined) return <p className="muted">Train to see these weights.</p>;
  if (parameter !== source || !weights) return <p className="muted">{problem ?? 'Measuring…'}</p>;
  return (
    <>
      <HeatMap weights={weights} />
      <Histogram weights={weights} />
      <Facts figures={FIGURES} of={weights} />
    </>
  );
}

function HeatMap({ weights }: { weights: WeightSummary }): ReactElement {
  const { picture, rms, rows, cols } = weights;
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useTheme((theme) => theme.dark);
  useEffect(() => paint(canvas.current!, weights), [weights, dark]);
  const thinned = picture.rows < rows || picture.cols < cols;
  return (
    <figure className="weights">
      <canvas
        ref={canvas}
        className={rows === 1 ? 'one-row' : undefined}
        role="img"
        aria-label="Heat map of the weights"
        title={`A row for each input and a column for each output${thinned ? ', of which an even sample is drawn' : ''}.`}
        width={picture.cols}
        height={picture.rows}
      />
      <figcaption className="muted">
        {formatValue(-FULL_COLOUR * rms)} <span className="colour-key" /> {formatValue(FULL_COLOUR * rms)}
      </figcaption>
    </figure>
  );
}

function paint(canvas: HTMLCanvasElement, { picture: { rows, cols, data }, rms }: WeightSummary): void {
  const style = getComputedStyle(canvas);
  const [below, above] = ['--cv', '--accent'].map((name) => channelsOf(style.getPropertyValue(name)));
  const image = new ImageData(cols, rows);
  data.forEach((value, i) => {
    image.data.set(value < 0 ? below : above, 4 * i);
    image.data[4 * i + 3] = (255 * Math.abs(value)) / (FULL_COLOUR * rms);
  });
  canvas.getContext('2d')!.putImageData(image, 0, 0);
}

/** The browser reads the colour, in whichever way it is written. */
function channelsOf(colour: string): Uint8ClampedArray {
  const context = new OffscreenCanvas(1, 1).getContext('2d')!;
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  return context.getImageData(0, 0, 1, 1).data;
}

function Histogram({ weights: { counts, least, most } }: { weights: WeightSummary }): ReactElement {
  return (
    <figure className="weights">
      <Bars label="Histogram of the weights" heights={counts} />
      <figcaption className="muted">
        <span>{formatValue(least)}</span>
        <span>{formatValue(most)}</span>
      </figcaption>
    </figure>
  );
}
