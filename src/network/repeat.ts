// Writes out the nested graphs that have a repeat count. The editor shows the graph as it is saved, and all else this.
import { range } from '../base/lists.ts';
import { flatten, insideSchema, MAX_NESTING } from './flatten.ts';
import { MAX_LAYERS, type Graph, type Layer } from './graph.ts';
import { GRAPH_INPUT } from './layers/graph.ts';

/**
 * The first copy keeps every id, and the second adds `__2` to those of its layers and their parameters.
 * Each `level` of repeats within repeats has one underscore more, so that no two copies get the same id.
 */
export function unroll(graph: Graph): Graph {
  let room = MAX_LAYERS;
  // Whatever is faulty, too deep or too large is left for `flatten` to report.
  const expand = (layer: Layer, suffix: string, depth: number, level: number): Layer => {
    room--;
    const renamed = rename(layer, suffix);
    const inside =
      layer.type === 'graph' && depth < MAX_NESTING && insideSchema.safeParse(layer.options).data;
    if (!inside) return renamed;
    const copy = (own: string, within: number): Layer['options'] => ({
      layers: inside.layers.map((each) => expand(each, own, depth + 1, within)),
      outputs: inside.outputs.map((output) => renameReference(output, own)),
    });
    if (inside.repeat === 1) return { ...renamed, options: copy(suffix, level) };

    // Each copy's outputs feed the next one's first inputs. Any further inputs go to them all.
    const copies: Layer[] = [];
    const outputsOfLast = (): string[] =>
      copies.length > 0 ? inside.outputs.map((_, i) => `${copies.at(-1)!.id}[${i + 1}]`) : [];
    for (const n of range(inside.repeat, 1)) {
      if (n > 1 && room < 0) break;
      const inputs = layer.inputs.map((_, i) => outputsOfLast()[i] ?? `${GRAPH_INPUT}[${i + 1}]`);
      copies.push({
        id: `${renamed.id}__copy${n}`,
        type: 'graph',
        inputs,
        options: copy(n > 1 ? suffix + copySuffix(level, n) : suffix, level + 1),
      });
    }
    return { ...renamed, options: { layers: copies, outputs: outputsOfLast() } };
  };
  return { layers: graph.layers.map((layer) => expand(layer, '', 0, 1)) };
}

/** Of copy `n`, from 2 on. The outermost repeat is at level 1. */
export function copySuffix(level: number, n: number): string {
  return `_${'_'.repeat(level)}${n}`;
}

/** The level and the copy's number, for each repeat that a suffix tells of. */
export function copyNumbers(suffix: string): [level: number, n: number][] {
  return Array.from(suffix.matchAll(/_(_+)(\d+)/g), ([, marks, n]) => [marks.length, Number(n)]);
}

/** For each layer that a repeat adds, the one of the saved graph that it is a copy of. */
export function copiesIn(graph: Graph): Map<string, string> {
  const { layers, repeats } = flatten(graph);
  const originalOf = (id: string): string => {
    const shorter = id.replace(/_{2,}\d+$/, '');
    return layers.has(id) || shorter === id ? id : originalOf(shorter);
  };
  const all = repeats.size > 0 ? [...flatten(unroll(graph)).layers.keys()] : [];
  const pairs = all.filter((id) => !layers.has(id)).map((id): [string, string] => [id, originalOf(id)]);
  return new Map(pairs.filter(([, original]) => layers.has(original)));
}

function rename(layer: Layer, suffix: string): Layer {
  if (!suffix) return layer;
  const parameters =
    layer.parameters &&
    Object.fromEntries(Object.entries(layer.parameters).map(([key, id]) => [key, id + suffix]));
  return {
    ...layer,
    id: layer.id + suffix,
    inputs: layer.inputs.map((input) => renameReference(input, suffix)),
    parameters,
  };
}

function renameReference(reference: string, suffix: string): string {
  return reference.replace(/^\w+/, (id) => id + suffix);
}
