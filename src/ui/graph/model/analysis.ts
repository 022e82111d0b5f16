// The analysis has every copy that a repeat makes, and the editor shows only the first.
import { groupBy } from '../../../base/lists.ts';
import { analyse, type Analysis } from '../../../network/analyse.ts';
import type { DataShape } from '../../../network/definition.ts';
import type { Graph } from '../../../network/graph.ts';
import { copiesIn } from '../../../network/repeat.ts';

export interface ShownAnalysis extends Analysis {
  /** By the id of a layer that is repeated: its own, and then those of its copies. */
  readonly copies: ReadonlyMap<string, readonly string[]>;
}

/** A fault in a copy is laid at the layer that is shown, unless that has one of its own. */
export function analyseShown(graph: Graph, shape: DataShape): ShownAnalysis {
  const { layers, faults } = analyse(graph, shape);
  const originals = copiesIn(graph);
  const faulty = new Set(faults.map(({ layer }) => layer));
  const shown = faults.flatMap((fault) => {
    const layer =
      fault.layer && (originals.get(fault.layer) ?? fault.layer.replace(/(_{2,}\d+)*__copy\d+$/, ''));
    if (layer === fault.layer) return fault;
    if (faulty.has(layer)) return [];
    faulty.add(layer);
    return { layer, message: fault.message.replace(`"${fault.layer}"`, `"${layer}", where it is repeated`) };
  });
  const groups = groupBy([...originals.keys()], (id) => originals.get(id)!);
  return { layers, faults: shown, copies: new Map(Array.from(groups, ([id, all]) => [id, [id, ...all]])) };
}

export function withCopies(ids: readonly string[], { copies }: ShownAnalysis): string[] {
  return ids.flatMap((id) => copies.get(id) ?? id);
}
