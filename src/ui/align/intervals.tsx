// One utterance's words and tokens under its spectrogram.
import { type CSSProperties, type ReactElement, useEffect, useMemo, useState } from 'react';
import type { AlignedExample } from '../../worker/models/alignment.ts';
import { playSound } from '../controls/sound.ts';
import type { Surface } from '../controls/canvas.ts';
import { AXIS, paintAxis, paintFeatures, spanIn, type View } from '../timeline/paint.ts';
import { TimeScroller } from '../timeline/timeline.tsx';

/** Enough for a letter that lasts 30 ms. */
const FRAME_PIXELS = 4;
/** The height of a tier, as in the style sheet. */
const TIER = 24;
/** A word that fits worse than this is marked. */
const POOR_FIT = 0.2;

type Word = AlignedExample['utterance']['words'][number];
type Interval = Word['tokens'][number];

export function Intervals({ example, units }: { example: AlignedExample; units: string }): ReactElement {
  const { utterance, period, sound } = example;
  const { key, start, end, words } = utterance;
  const tokens = useMemo(() => words.flatMap((word) => word.tokens), [words]);
  const worst = useMemo(
    () => words.toSorted((a, b) => a.fit - b.fit).find(({ fit }) => fit < POOR_FIT),
    [words],
  );
  const [playing, setPlaying] = useState<{ readonly interval: Interval }>();
  useEffect(() => {
    if (!playing || !sound) return undefined;
    const [first, last] = [playing.interval.start, playing.interval.end].map((time) =>
      Math.round((time - start) * sound.sampleRate),
    );
    return playSound({ ...sound, samples: sound.samples.subarray(first, last) }, () => setPlaying(undefined))
      .stop;
  }, [playing, sound, start]);

  const within = <T extends Interval>(
    intervals: readonly T[],
    { offset, framePixels }: View,
    width: number,
  ): T[] => {
    const timeAt = (x: number): number => start + (x / framePixels) * period;
    // A screen's width more on each side, so that the Tab key always has a next one to scroll to.
    return intervals.filter(
      (own) => own.end > timeAt(offset - width) && own.start < timeAt(offset + 2 * width),
    );
  };
  const placeOf = (own: Interval): CSSProperties => ({
    left: `${(100 * (own.start - start)) / (end - start)}%`,
    width: `${(100 * (own.end - own.start)) / (end - start)}%`,
  });
  const tier = (name: string, intervals: readonly (Interval | Word)[]): ReactElement => (
    <div className="tier" role="group" aria-label={name}>
      {intervals.map((own) => (
        <button
          key={own.start}
          type="button"
          className={'fit' in own && own.fit < POOR_FIT ? 'poor' : undefined}
          style={placeOf(own)}
          title={`${own.name}: ${own.start.toFixed(3)} to ${own.end.toFixed(3)} s${'fit' in own ? `, fit ${own.fit.toFixed(2)}` : ''}`}
          aria-pressed={playing?.interval === own}
          disabled={!sound}
          onClick={() => setPlaying({ interval: own })}
        >
          {own.name}
        </button>
      ))}
    </div>
  );
  return (
    <TimeScroller
      title={key}
      hint={`Features, words and ${units}${sound ? '. Click one to hear it.' : ''}`}
      label={`Over time: features, and the edges of words and ${units}`}
      frames={(end - start) / period}
      leastFramePixels={FRAME_PIXELS}
      centre={worst && (worst.start - start) / period}
      sound={sound}
      paint={(surface, view) => paint(surface, view, example, within(words, view, surface.width))}
    >
      {(view, width) => (
        <div className="tiers">
          {tier('words', within(words, view, width))}
          {tier(units, within(tokens, view, width))}
        </div>
      )}
    </TimeScroller>
  );
}

function paint(surface: Surface, view: View, example: AlignedExample, words: readonly Word[]): void {
  const { pen, height, colour } = surface;
  const { features, period, firstCentre, utterance } = example;
  const span = spanIn(surface, view, features.rows);
  if (span.end <= span.first) return;
  const bottom = height - AXIS - 2 * TIER;
  pen.translate(-view.offset, 0);
  paintAxis(surface, view, period, span, utterance.start);
  pen.save();
  pen.translate((firstCentre / period - 0.5) * view.framePixels, 0);
  paintFeatures(surface, view, features, span, bottom);
  pen.restore();
  pen.fillStyle = colour('--accent');
  const line = (time: number): void =>
    pen.fillRect(((time - utterance.start) / period) * view.framePixels - 0.5, 0, 1, bottom);
  for (const { start, end, tokens } of words) {
    pen.globalAlpha = 0.3;
    for (const token of tokens.slice(1)) line(token.start);
    pen.globalAlpha = 1;
    for (const time of [start, end]) line(time);
  }
}
