import { Plus, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { type Graph, MAX_LAYERS } from '../../network/graph.ts';
import { FieldRow } from '../forms/field-row.tsx';
import { fieldsOf } from '../forms/fields.ts';
import { bind } from '../forms/schema-form.tsx';
import { addHiddenLayer, hiddenLayers, outputLayer, removeHiddenLayer } from '../graph/edits.ts';
import { selectLayer } from '../graph/store.ts';
import { useProject } from '../project/store.ts';
import { IconButton } from '../shell/icon-button.tsx';
import { Section } from '../shell/section.tsx';
import { layerBinding } from './layer-binding.ts';
import { PresetPicker } from './preset-picker.tsx';

/** The quick way to shape a stack: each hidden layer with its first option, which is its size. */
export function HiddenLayers(): ReactElement {
  const graph = useProject((project) => project.graph);
  const all = hiddenLayers(graph);
  const output = outputLayer(graph);
  return (
    <Section title="Network">
      <PresetPicker />
      {all.map((hidden, i) => {
        const binding = layerBinding(hidden[0]);
        const [size] = fieldsOf(binding.schema);
        if (!size) return null;
        const field = { ...size, title: `${size.title} ${i + 1}` };
        const remove = (): void => reshape(removeHiddenLayer(graph, hidden));
        return (
          <FieldRow key={hidden[0].id} field={field} {...bind(binding, [size])}>
            <IconButton icon={X} label={`Remove hidden layer ${i + 1}`} onClick={remove} />
          </FieldRow>
        );
      })}
      <button
        type="button"
        disabled={!output || graph.layers.length + (all.at(-1)?.length ?? 0) > MAX_LAYERS}
        onClick={() => reshape(addHiddenLayer(graph, output!))}
      >
        <Plus /> Add hidden layer
      </button>
      <p className="muted">Click a layer to see all its options.</p>
    </Section>
  );
}

/** Layers are numbered anew, so the selected id may come to mean another. */
function reshape(graph: Graph): void {
  selectLayer(undefined);
  useProject.setState({ graph });
}
