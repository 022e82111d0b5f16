// Sorts boxes into columns, so that signals run from left to right. One that skips a column has a slot there.
import { groupBy } from '../../../base/lists.ts';
import type { Box } from '../model/view.ts';

/** A box, or a signal that passes by. */
export interface Slot {
  readonly box?: Box;
  readonly takes: readonly string[];
  readonly gives: readonly string[];
}
export type Column = readonly Slot[];

export function columnsOf(boxes: readonly Box[]): Column[] {
  const givers = new Map(boxes.flatMap((box) => box.outlets.map((signal) => [signal, box])));
  const ranks = ranksOf(boxes, givers);
  const columns = Array.from({ length: Math.max(-1, ...ranks.values()) + 1 }, (): Slot[] => []);
  const lastRead = new Map<string, number>();
  for (const [box, rank] of ranks) {
    const takes = box.inlets.map(({ signal }) => signal);
    columns[rank].push({ box, takes, gives: box.outlets });
    for (const signal of takes) lastRead.set(signal, Math.max(rank, lastRead.get(signal) ?? 0));
  }
  for (const [signal, giver] of givers) {
    for (let rank = ranks.get(giver)! + 1; rank < (lastRead.get(signal) ?? 0); rank++)
      columns[rank].push({ takes: [signal], gives: [signal] });
  }
  for (let rank = 1; rank < columns.length; rank++)
    columns[rank] = untangle(columns[rank], columns[rank - 1], columns[rank + 1]);
  return columns;
}

/** A box stands just after its last source. A side chain, such as the labels, moves up to its reader. */
function ranksOf(boxes: readonly Box[], givers: ReadonlyMap<string, Box>): Map<Box, number> {
  const sourcesOf = (box: Box): Box[] => box.inlets.flatMap(({ signal }) => givers.get(signal) ?? []);
  const ranks = new Map<Box, number>();
  const entered = new Set<Box>();
  const visit = (box: Box): void => {
    if (entered.has(box)) return;
    entered.add(box);
    sourcesOf(box).forEach(visit);
    // A source that has no rank by now closes a loop, and does not count.
    ranks.set(box, Math.max(-1, ...sourcesOf(box).map((source) => ranks.get(source) ?? -1)) + 1);
  };
  boxes.forEach(visit);

  const readers = groupBy(boxes.flatMap(sourcesOf), (source) => source);
  const sideChains = new Set<Box>();
  for (const box of ranks.keys()) {
    if (sourcesOf(box).every((source) => sideChains.has(source) && readers.get(source)!.length === 1))
      sideChains.add(box);
  }
  const latest = new Map<Box, number>();
  for (const box of [...ranks.keys()].toReversed()) {
    if (sideChains.has(box)) ranks.set(box, latest.get(box) ?? ranks.get(box)!);
    for (const source of sourcesOf(box))
      latest.set(source, Math.min(ranks.get(box)! - 1, latest.get(source) ?? Infinity));
  }
  return ranks;
}

/** Slots follow the order of what feeds them. One that nothing feeds goes under another with the same reader. */
function untangle(column: Column, before: Column, after: Column = []): Slot[] {
  const order = new Map(before.flatMap(({ gives }) => gives).map((signal, i) => [signal, i]));
  const keyOf = ({ takes }: Slot): number =>
    Math.min(...takes.map((signal) => order.get(signal) ?? Infinity));
  const sorted = column.filter((slot) => keyOf(slot) < Infinity).sort((a, b) => keyOf(a) - keyOf(b));
  for (const slot of column.filter((each) => keyOf(each) === Infinity)) {
    const reader = after.find(({ takes }) => takes.some((signal) => slot.gives.includes(signal)));
    const sibling = sorted.findLastIndex(({ gives }) =>
      gives.some((signal) => reader?.takes.includes(signal)),
    );
    sorted.splice(sibling + 1 || sorted.length, 0, slot);
  }
  return sorted;
}
