import type { Layer } from './graph.ts';

/**
 * Sorts layers so that each follows those that feed it, and otherwise keeps their order.
 * `looped` gets the ids of the layers at which a loop closes.
 */
export function sortLayers(layers: ReadonlyMap<string, Layer>): { sorted: Layer[]; looped: Set<string> } {
  const sorted = new Set<Layer>();
  const open = new Set<Layer>();
  const looped = new Set<string>();
  const visit = (layer: Layer | undefined): void => {
    if (layer === undefined || sorted.has(layer)) return;
    if (open.has(layer)) return void looped.add(layer.id);
    open.add(layer);
    for (const input of layer.inputs) visit(layers.get(input));
    open.delete(layer);
    sorted.add(layer);
  };
  layers.forEach(visit);
  return { sorted: [...sorted], looped };
}
