import { type ReactElement, useEffect, useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import type { Preview } from '../../data/types.ts';
import { useCheck } from '../check/store.ts';
import { Hint } from '../controls/hint.tsx';
import { PlayButton } from '../controls/play-button.tsx';
import { Problem } from '../controls/problem.tsx';
import { useProject } from '../project/store.ts';
import { paintGrid, useCanvas } from '../controls/canvas.ts';
import { withOrigin } from '../run/origin.ts';
import { callWorker } from '../worker-client.ts';
import './augmentation.css';

/** Of log energy, between the faintest shade and the strongest. */
const SHOWN_RANGE = 14;
/** Only the start of a longer utterance is drawn. */
const MOST_FRAMES = 1000;

type Example = Preview & { readonly key: string };

export default function AugmentationTab(): ReactElement {
  const augmentation = useProject((project) => project.augmentation);
  const checked = useCheck(({ result }) => (result?.shape ? result : undefined));
  const [choice, setChoice] = useState({ place: 0, draw: 0 });
  const [example, setExample] = useState<Example | string>();
  useEffect(() => {
    let isWanted = true;
    const show = (shown?: Example | string): void => void (isWanted && setExample(shown));
    if (checked)
      callWorker((studio) => studio.data.preview(withOrigin(), choice.place, choice.draw)).then(
        show,
        (error) => show(messageOf(error)),
      );
    return () => void (isWanted = false);
  }, [augmentation, checked, choice]);

  if (typeof example === 'string') return <Problem message={example} />;
  if (!checked || !example)
    return (
      <Hint
        first="Training hears each recording differently every time."
        then="An example is shown here once the data is ready."
      />
    );
  const { key, plain, augmented } = example;
  const columns = Math.min(MOST_FRAMES, Math.max(plain.frames.rows, augmented.frames.rows));
  return (
    <div className="augmentation">
      <div className="tool-row">
        <span className="one-line">
          {key} <span className="muted">· Training hears it differently in every epoch.</span>
        </span>
        <button type="button" onClick={() => setChoice({ ...choice, draw: choice.draw + 1 })}>
          Augment it again
        </button>
        <button type="button" onClick={() => setChoice({ place: Math.random(), draw: 0 })}>
          Another utterance
        </button>
      </div>
      <Spectrogram name="As recorded" {...plain} columns={columns} />
      <Spectrogram name="Augmented" {...augmented} columns={columns} />
    </div>
  );
}

function Spectrogram({
  name,
  frames,
  sound,
  columns,
}: Preview['plain'] & { name: string; columns: number }): ReactElement {
  const canvas = useCanvas((surface) => {
    const rows = Math.min(frames.rows, columns);
    const box = [0, 0, (surface.width * rows) / columns, surface.height] as const;
    paintGrid(surface, surface.colour('--accent'), strengthsOf(frames, rows), rows, box);
  });
  return (
    <figure>
      <figcaption>
        {sound && <PlayButton name={name.toLowerCase()} load={async () => sound} />} {name}
      </figcaption>
      <canvas ref={canvas} role="img" aria-label={`Features: ${name.toLowerCase()}`} />
    </figure>
  );
}

/** The first column is at the bottom. */
function strengthsOf({ cols, data }: Matrix, rows: number): Uint8ClampedArray {
  const loudest = data.reduce((most, value) => Math.max(most, value));
  return Uint8ClampedArray.from({ length: rows * cols }, (_, at) => {
    const value = data[(at % rows) * cols + cols - 1 - Math.floor(at / rows)];
    return 255 * Math.max(0, 1 + (value - loudest) / SHOWN_RANGE) ** 1.5;
  });
}
