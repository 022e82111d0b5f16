import { z } from 'zod';
import { LAYER_TYPES } from './layers/index.ts';

export const MAX_LAYERS = 2000;

export const layerSchema = z.strictObject({
  /** NERV's rule for names, so that any graph can be written as a recipe. Unique across all nesting. */
  id: z.string().regex(/^\w{1,64}$/, 'use 1 to 64 letters, digits and underscores'),
  type: z.enum(LAYER_TYPES),
  /** For each input port, what feeds it: a layer's id, or a port of a nested graph. An output may feed many. */
  inputs: z.array(z.string()).default([]),
  /** Checked against the layer's definition by `analyse`, which can name the layer. */
  options: z.record(z.string(), z.unknown()).default({}),
  /** Ids for parameters, by key, in place of `<layer>_<key>`. Layers that name one id are tied. */
  parameters: z.record(z.string(), z.string().min(1).max(200)).optional(),
});
export type Layer = z.infer<typeof layerSchema>;

/** A network as it is saved: layers in any order, without widths that follow from the data. */
export const graphSchema = z.strictObject({ layers: z.array(layerSchema).max(MAX_LAYERS) });
export type Graph = z.infer<typeof graphSchema>;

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
