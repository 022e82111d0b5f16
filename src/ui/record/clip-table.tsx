import { Trash2 } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { range } from '../../base/lists.ts';
import { counted } from '../../base/units.ts';
import { NOISE, UNKNOWN } from '../../data/class-names.ts';
import { type Clip, secondsOf, soundOf } from '../../worker/projects/clips.ts';
import { Hint } from '../controls/hint.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { PlayButton } from '../controls/play-button.tsx';
import { Select } from '../controls/select.tsx';
import { isActive, useRun } from '../run/store.ts';
import { deleteClip, relabel, titleOf } from './actions.ts';

/** How many rows are drawn at first, and with each click. */
const ROWS = 50;
const OUTLINE_POINTS = 96;
/** The outlines of shorter clips are drawn to one scale, so that an odd one stands out. */
const FULL_WIDTH_SECONDS = 2;

const PURPOSES = new Map([
  [NOISE, ['Record the room, and keep quiet.', 'Its noise is mixed into your words, and taught as no word.']],
  [
    UNKNOWN,
    ['Record a minute of other speech.', 'Words that sound like yours do most against false alarms.'],
  ],
]);

interface Props {
  readonly label?: string;
  readonly clips: readonly Clip[];
  /** Those that a clip may be given. */
  readonly labels: readonly string[];
}

export function ClipTable({ label, clips, labels }: Props): ReactElement {
  const [shown, setShown] = useState(ROWS);
  const locked = useRun(isActive);
  if (label === undefined)
    return (
      <Hint
        first="Name the words that it should know."
        then="Then record each of them. No sound leaves this machine."
      />
    );
  if (clips.length === 0) {
    const [first, then] = PURPOSES.get(label) ?? [
      `Press Record, and say “${label}” ten times.`,
      'The take is cut at the pauses. Vary your pace, pitch and distance, and let others say it too.',
    ];
    return <Hint first={first} then={then} />;
  }
  return (
    <div className="list-body" tabIndex={0}>
      <table className="rows clips" aria-label={`Clips of ${titleOf(label)}`}>
        <thead>
          <tr>
            <th colSpan={2}>Clip</th>
            <th className="number">Length</th>
            <th colSpan={2}>Label</th>
          </tr>
        </thead>
        <tbody>
          {clips
            .slice(-shown)
            .reverse()
            .map((clip) => (
              <tr key={clip.id}>
                <td>
                  <PlayButton name={`clip ${clip.id}`} load={() => soundOf(clip)} />
                </td>
                <td>
                  <Outline clip={clip} />
                </td>
                <td className="number">{secondsOf(clip).toFixed(1)} s</td>
                <td>
                  <Select
                    aria-label={`Label of clip ${clip.id}`}
                    disabled={locked}
                    value={clip.label}
                    choices={labels}
                    nameOf={titleOf}
                    onChange={(other) => relabel(clip, other)}
                  />
                </td>
                <td>
                  <IconButton
                    icon={Trash2}
                    label={`Delete clip ${clip.id}`}
                    disabled={locked}
                    onClick={() => deleteClip(clip)}
                  />
                </td>
              </tr>
            ))}
        </tbody>
      </table>
      {clips.length > shown && (
        <button type="button" className="link" onClick={() => setShown(shown + ROWS)}>
          {counted(clips.length - shown, 'earlier clip')}…
        </button>
      )}
    </div>
  );
}

function Outline({ clip }: { clip: Clip }): ReactElement {
  const [path, setPath] = useState<string>();
  // A clip that cannot be read is named by the check.
  useEffect(
    () =>
      void soundOf(clip).then(
        ({ samples }) => setPath(outlineOf(samples)),
        () => {},
      ),
    [clip],
  );
  const width = `${100 * Math.min(1, secondsOf(clip) / FULL_WIDTH_SECONDS)}%`;
  return (
    <svg
      className="outline"
      width={width}
      viewBox={`0 -1 ${OUTLINE_POINTS - 1} 2`}
      preserveAspectRatio="none"
      aria-hidden
    >
      <path d={path} />
    </svg>
  );
}

function outlineOf(samples: Float32Array): string {
  const step = samples.length / OUTLINE_POINTS;
  const peaks = range(OUTLINE_POINTS).map((i) =>
    samples.subarray(i * step, (i + 1) * step).reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 1),
  );
  const highest = Math.max(...peaks);
  const side = (sign: number): string[] =>
    peaks.map((peak, i) => `${i} ${(sign * Math.max(0.04, peak / highest)).toFixed(2)}`);
  return `M${[...side(-1), ...side(1).reverse()].join('L')}z`;
}
