import type { Layer } from './graph.ts';

/**
 * Sorts the `wanted` layers and all that feed them, so that each follows its sources and otherwise keeps its
 * place. `looped` gets the ids of the layers at which a loop closes.
 */
export function sortLayers<Item extends Layer>(
  layers: ReadonlyMap<string, Item>,
  wanted: Iterable<string> = layers.keys(),
): { sorted: Item[]; looped: Set<string> } {
  const sorted = new Set<Item>();
  const open = new Set<string>();
  const looped = new Set<string>();
  const visit = (id: string): void => {
    const layer = layers.get(id);
    if (layer === undefined || sorted.has(layer)) return;
    if (open.has(id)) return void looped.add(id);
    open.add(id);
    layer.inputs.forEach(visit);
    open.delete(id);
    sorted.add(layer);
  };
  for (const id of wanted) visit(id);
  return { sorted: [...sorted], looped };
}
