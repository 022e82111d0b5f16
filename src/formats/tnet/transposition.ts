import { range } from '../../base/lists.ts';

/** The columns that `<transpose>` picks: it brings together the values of one coefficient in `frames` frames. */
export function transposition(width: number, frames: number): number[] {
  return range(width).map((i) => (i % frames) * (width / frames) + Math.floor(i / frames));
}
