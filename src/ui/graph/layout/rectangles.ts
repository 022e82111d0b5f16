import { range } from '../../../base/lists.ts';
import type { Point, Rectangle } from './arrange.ts';

/** About one line of boxes. */
const BAND_HEIGHT = 80;

/** Rectangles by their heights, so that a search in a long graph looks at only a few. */
export class RectangleIndex<Item extends Rectangle> {
  readonly #bands = new Map<number, Item[]>();

  constructor(items: readonly Item[] = []) {
    for (const item of items) this.add(item);
  }

  add(item: Item): void {
    for (const band of bandsOf(item))
      (this.#bands.get(band) ?? this.#bands.set(band, []).get(band)!).push(item);
  }

  meeting(area: Rectangle): Item[] {
    const found = new Set<Item>();
    for (const band of bandsOf(area))
      for (const item of this.#bands.get(band) ?? []) if (meets(area, item)) found.add(item);
    return [...found];
  }
}

function bandsOf({ y, height }: Rectangle): number[] {
  const first = Math.floor(y / BAND_HEIGHT);
  return range(Math.floor((y + height) / BAND_HEIGHT) - first + 1, first);
}

export function meets(a: Rectangle, b: Rectangle): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function grown({ x, y, width, height }: Rectangle, by: number): Rectangle {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

export function between(a: Point, b: Point): Rectangle {
  return {
    x: Math.min(a.x, b.x),
    y: Math.min(a.y, b.y),
    width: Math.abs(a.x - b.x),
    height: Math.abs(a.y - b.y),
  };
}
