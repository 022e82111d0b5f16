import type { Layer } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';
import type { Binding } from '../forms/schema-form.tsx';
import { tryEdit } from '../graph/history.ts';
import { withSettings } from '../graph/model/blocks.ts';
import { calledFor, type Parts } from '../graph/model/parts.ts';

/** Ties a form to a layer's options. */
export function layerBinding({ id, type, options }: Layer, parts: Parts): Binding<unknown> {
  return {
    schema: LAYERS[type].options,
    document: options,
    emptied: calledFor(parts, id),
    onChange: (changed) => tryEdit((present) => withSettings(present, id, changed as Layer['options'])),
  };
}
