// dagre ranks the layers from left to right. The ranks then wrap like the words of a paragraph, because
// twenty layers in one line would be too small to read.
import { Graph as DagreGraph, layout } from '@dagrejs/dagre';
import { groupBy } from '../../data/index/ranges.ts';
import type { Graph } from '../../network/graph.ts';

export const NODE = { width: 116, height: 42 };
/** Between ranks there is room for a width, and between lines for the edge that leads back. */
const GAP = { rank: 52, node: 12, line: 30 };
const PITCH = NODE.width + GAP.rank;
/** The edges that lead back stand out on both sides. */
const MARGIN = { x: 38, y: 14 };

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Place {
  readonly x: number;
  readonly y: number;
  /** The height at which edges from an earlier line come back to this one. */
  readonly lane: number;
}

export interface Arrangement extends Size {
  readonly places: ReadonlyMap<string, Place>;
  /** At which it fits the room that it was made for; 1 at most. */
  readonly zoom: number;
}

/** The layers of one rank, each with dagre's height for it. */
type Rank = readonly { readonly id: string; readonly y: number }[];

export function rankLayers({ layers }: Graph): Rank[] {
  const graph = new DagreGraph().setGraph({ rankdir: 'LR', nodesep: GAP.node });
  // Numbers stand in for the ids: dagre keeps its nodes in plain objects, where a name could clash.
  const numbers = new Map(layers.map(({ id }, i) => [id, String(i)]));
  for (const number of numbers.values()) graph.setNode(number, { ...NODE });
  for (const { id, inputs } of layers) {
    for (const input of inputs)
      if (numbers.has(input)) graph.setEdge(numbers.get(input)!, numbers.get(id)!, {});
  }
  layout(graph);
  const nodes = Array.from(numbers, ([id, number]) => ({
    id,
    ...(graph.node(number) as { x: number; y: number }),
  }));
  return [
    ...groupBy(
      nodes.sort((a, b) => a.x - b.x),
      ({ x }) => x,
    ).values(),
  ];
}

/** The wrapping that shows the graph largest; of equals, the one with the fewest and evenest lines. */
export function arrange(ranks: readonly Rank[], room: Size): Arrangement {
  const evenLengths = new Set(ranks.map((_, i) => Math.ceil(ranks.length / (i + 1))));
  return Array.from(evenLengths.add(1), (perLine) => wrap(ranks, perLine, room)).reduce((best, next) =>
    next.zoom > best.zoom ? next : best,
  );
}

function wrap(ranks: readonly Rank[], perLine: number, room: Size): Arrangement {
  const places = new Map<string, Place>();
  let top = 0;
  for (let first = 0; first < ranks.length; first += perLine) {
    const line = ranks.slice(first, first + perLine);
    const heights = line.flat().map(({ y }) => y);
    const highest = Math.min(...heights);
    line.forEach((rank, i) => {
      for (const { id, y } of rank)
        places.set(id, { x: i * PITCH, y: top + y - highest, lane: top - GAP.line / 2 });
    });
    top += Math.max(...heights) - highest + NODE.height + GAP.line;
  }
  const size = { width: perLine * PITCH - GAP.rank, height: Math.max(top - GAP.line, 0) };
  const zoom = Math.min(
    1,
    room.width / (size.width + 2 * MARGIN.x),
    room.height / (size.height + 2 * MARGIN.y),
  );
  return { ...size, places, zoom };
}
