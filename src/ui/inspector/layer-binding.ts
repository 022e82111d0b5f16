import type { Layer } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';
import type { Binding } from '../forms/schema-form.tsx';
import { tryEdit } from '../graph/history.ts';
import { withOptions } from '../graph/model/edits.ts';

/** Ties a form to a layer's options. */
export function layerBinding({ id, type, options }: Layer): Binding<unknown> {
  return {
    schema: LAYERS[type].options,
    document: options,
    onChange: (changed) => tryEdit((parts) => withOptions(parts, id, changed as Layer['options'])),
  };
}
