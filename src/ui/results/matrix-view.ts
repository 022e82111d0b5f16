// The square part of a confusion matrix that is in view.
import type { Cell, Summary } from '../../inference/results.ts';

const LEAST_SPAN = 8;
/** Even one frame in thousands must be seen. */
const FAINTEST = 28;

/** Its first row and column, and how many of each it has. */
export interface View extends Cell {
  readonly span: number;
}

export function within(classes: number, { label, guess, span: wanted }: View): View {
  const span = Math.min(classes, Math.max(LEAST_SPAN, Math.round(wanted)));
  const held = (first: number): number => Math.max(0, Math.min(classes - span, Math.round(first)));
  return { label: held(label), guess: held(guess), span };
}

export function around(classes: number, { label, guess }: Cell, span: number): View {
  return within(classes, { label: label - span / 2, guess: guess - span / 2, span });
}

export function holds(view: View, { label, guess }: Cell): boolean {
  return [label - view.label, guess - view.guess].every((offset) => offset >= 0 && offset < view.span);
}

export function countOf({ labels, guesses, counts }: Summary['confusion'], { label, guess }: Cell): number {
  for (let i = labels.indexOf(label); labels[i] === label; i++) if (guesses[i] === guess) return counts[i];
  return 0;
}

/**
 * The strength of each of `bins` × `bins` squares, apart for right and wrong. It is the root of a cell's share of its
 * row. Where cells share a square the strongest stands for all, so that no confusion is averaged away.
 */
export function binned(
  { classes, confusion }: Summary,
  view: View,
  bins: number,
): Record<'right' | 'wrong', Uint8ClampedArray> {
  const { labels, guesses, counts } = confusion;
  const [right, wrong] = [new Uint8ClampedArray(bins * bins), new Uint8ClampedArray(bins * bins)];
  for (let i = 0; i < counts.length; i++) {
    const row = labels[i] - view.label;
    const column = guesses[i] - view.guess;
    if (row < 0 || row >= view.span || column < 0 || column >= view.span) continue;
    const at = Math.floor((row * bins) / view.span) * bins + Math.floor((column * bins) / view.span);
    const grid = labels[i] === guesses[i] ? right : wrong;
    grid[at] = Math.max(
      grid[at],
      FAINTEST + (255 - FAINTEST) * Math.sqrt(counts[i] / classes[labels[i]].count),
    );
  }
  return { right, wrong };
}
