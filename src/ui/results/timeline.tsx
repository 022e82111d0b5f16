import { Play, Square } from 'lucide-react';
import { type ReactElement, type ReactNode, type RefObject, useEffect, useRef, useState } from 'react';
import { range } from '../../base/lists.ts';
import type { Sound } from '../../data/types.ts';
import { playSound } from '../controls/sound.ts';
import { useCanvas } from './canvas.ts';
import { isMarked, paintTimeline, type Scene } from './paint-timeline.ts';

/** Enough for the name of a short phone. A longer utterance scrolls. */
const FRAME_PIXELS = 2.5;

interface Props extends Pick<Scene, 'example' | 'nameOf' | 'marked'> {
  readonly title: ReactNode;
  /** For a trace that grows: the frames that the width stands for. */
  readonly window?: number;
}

export function Timeline({ title, window, ...scene }: Props): ReactElement {
  const { example, marked } = scene;
  const frames = window ?? example.features.rows;
  const scroller = useRef<HTMLDivElement>(null);
  const [offset, setOffset] = useState(0);
  const canvas = useCanvas((surface) => {
    const framePixels = scroller.current!.scrollWidth / frames;
    paintTimeline(surface, { ...scene, framePixels, offset });
  });
  useEffect(() => {
    const first = range(frames).find((t) => isMarked(example, marked, t));
    const box = scroller.current!;
    if (first !== undefined) box.scrollLeft = (first / frames) * box.scrollWidth - box.clientWidth / 2;
  }, [example, marked, frames]);
  const rows = example.labels
    ? 'features, labels, posteriors and guesses'
    : 'features, posteriors and guesses';
  return (
    <figure className="timeline">
      <figcaption>
        <strong className="one-line">{title}</strong>
        <span className="muted one-line">From the top: {rows}</span>
        {example.sound && <Player sound={example.sound} scroller={scroller} />}
      </figcaption>
      <div
        ref={scroller}
        className="timeline-scroller"
        tabIndex={0}
        onScroll={({ currentTarget }) => setOffset(currentTarget.scrollLeft)}
      >
        <div style={{ minWidth: window ? 0 : frames * FRAME_PIXELS }}>
          <canvas ref={canvas} role="img" aria-label={`Over time: ${rows}`} />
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
