import { Play, Square } from 'lucide-react';
import { type ReactElement, type ReactNode, type RefObject, useEffect, useRef, useState } from 'react';
import { range } from '../../base/lists.ts';
import type { Sound } from '../../data/types.ts';
import { playSound } from '../controls/sound.ts';
import { type Surface, useCanvas } from '../controls/canvas.ts';
import { isMarked, paintTimeline, type Scene, type View } from './paint.ts';

/** Enough for the name of a short phone. A longer utterance scrolls. */
const FRAME_PIXELS = 2.5;

interface Props extends Pick<Scene, 'example' | 'nameOf' | 'marked'> {
  readonly title: ReactNode;
  /** For a trace that grows: the frames that the width stands for. */
  readonly window?: number;
}

interface ScrollerProps {
  readonly title: ReactNode;
  readonly hint: string;
  /** What the picture shows. */
  readonly label: string;
  readonly frames: number;
  readonly leastFramePixels: number;
  /** The frame that is scrolled to. */
  readonly centre?: number;
  readonly sound?: Sound;
  paint(surface: Surface, view: View): void;
  /** What lies over the picture, and scrolls with it. `width` pixels can be seen. */
  children?(view: View, width: number): ReactNode;
}

export function Timeline({ title, window, ...scene }: Props): ReactElement {
  const { example, marked } = scene;
  const frames = window ?? example.features.rows;
  const rows = example.labels
    ? 'features, labels, posteriors and guesses'
    : 'features, posteriors and guesses';
  return (
    <TimeScroller
      title={title}
      hint={`From the top: ${rows}`}
      label={`Over time: ${rows}`}
      frames={frames}
      leastFramePixels={window ? 0 : FRAME_PIXELS}
      centre={marked && range(frames).find((t) => isMarked(example, marked, t))}
      sound={example.sound}
      paint={(surface, view) => paintTimeline(surface, { ...scene, ...view })}
    />
  );
}

export function TimeScroller(props: ScrollerProps): ReactElement {
  const { title, hint, label, frames, leastFramePixels, centre, sound, paint, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [offset, setOffset] = useState(0);
  const [width, setWidth] = useState(0);
  const viewAt = (pixels: number): View => ({
    offset,
    framePixels: Math.max(leastFramePixels, pixels / frames),
  });
  const canvas = useCanvas((surface) => {
    setWidth(surface.width);
    paint(surface, viewAt(surface.width));
  });
  useEffect(() => {
    const box = scroller.current!;
    if (centre !== undefined) box.scrollLeft = (centre / frames) * box.scrollWidth - box.clientWidth / 2;
  }, [centre, frames]);
  return (
    <figure className="timeline">
      <figcaption>
        <strong className="one-line">{title}</strong>
        <span className="muted one-line">{hint}</span>
        {sound && <Player sound={sound} scroller={scroller} />}
      </figcaption>
      <div
        ref={scroller}
        className="timeline-scroller"
        tabIndex={0}
        onScroll={({ currentTarget }) => setOffset(currentTarget.scrollLeft)}
      >
        <div style={{ minWidth: frames * leastFramePixels }}>
          <canvas ref={canvas} role="img" aria-label={label} />
          {width > 0 && children?.(viewAt(width), width)}
          <span className="playhead" />
        </div>
      </div>
    </figure>
  );
}

function Player({
  sound,
  scroller,
}: {
  sound: Sound;
  scroller: RefObject<HTMLElement | null>;
}): ReactElement {
  const [playing, setPlaying] = useState(false);
  useEffect(
    () => (playing ? play(sound, scroller.current!, () => setPlaying(false)) : undefined),
    [playing, sound, scroller],
  );
  return (
    <button type="button" onClick={() => setPlaying(!playing)}>
      {playing ? <Square /> : <Play />} {playing ? 'Silence' : 'Play'}
    </button>
  );
}

/** Moves the playhead along, and keeps it in view. Gives what stops it. */
function play(sound: Sound, scroller: HTMLElement, onEnd: () => void): () => void {
  const { share, stop } = playSound(sound, onEnd);
  const head = scroller.querySelector<HTMLElement>('.playhead')!;
  let request = requestAnimationFrame(function follow() {
    const x = share() * (scroller.scrollWidth - 1);
    Object.assign(head.style, { display: 'block', left: `${x}px` });
    if (x < scroller.scrollLeft || x > scroller.scrollLeft + scroller.clientWidth) scroller.scrollLeft = x;
    request = requestAnimationFrame(follow);
  });
  return () => {
    cancelAnimationFrame(request);
    head.style.display = '';
    stop();
  };
}
