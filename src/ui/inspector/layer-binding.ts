import type { Layer } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';
import type { Binding } from '../forms/schema-form.tsx';
import { withOptions } from '../graph/edits.ts';
import { useProject } from '../project/store.ts';

/** Ties a form to a layer's options. */
export function layerBinding({ id, type, options }: Layer): Binding<unknown> {
  return {
    schema: LAYERS[type].options,
    document: options,
    onChange: (changed) =>
      useProject.setState(({ graph }) => ({ graph: withOptions(graph, id, changed as Layer['options']) })),
  };
}
