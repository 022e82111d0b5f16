import { Plus, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { IconButton } from '../controls/icon-button.tsx';
import { Section } from '../controls/section.tsx';
import { FieldRow } from '../forms/field-row.tsx';
import { fieldsOf } from '../forms/fields.ts';
import { bind } from '../forms/schema-form.tsx';
import { tryEdit } from '../graph/history.ts';
import { remove } from '../graph/model/edits.ts';
import { addHiddenLayer, blocksOf, hiddenLayers, looksAlongTime, outputLayer } from '../graph/model/stack.ts';
import { useIdentities, useLevel } from '../graph/store.ts';
import { layerBinding } from './layer-binding.ts';
import { PresetPicker } from './preset-picker.tsx';

/** More would push the training settings out of reach. */
const MAX_ROWS = 12;

/** The quick way to shape a stack: each hidden layer with its width. */
export function HiddenLayers(): ReactElement {
  const { parts } = useLevel();
  const known = useIdentities();
  const all = hiddenLayers(parts);
  const output = outputLayer(parts);
  return (
    <Section title="Network">
      <PresetPicker />
      <TimeRows />
      {all.slice(0, MAX_ROWS).map((hidden, i) => {
        const binding = layerBinding(hidden[0], parts);
        const width = fieldsOf(binding.schema).find(({ key }) => key === 'width');
        if (!width) return null;
        const field = { ...width, title: `${width.title} ${i + 1}` };
        const ids = hidden.map(({ id }) => id);
        const drop = (): void => tryEdit((present) => remove(present, ids));
        return (
          <FieldRow key={known.get(hidden[0].id)!.id} field={field} {...bind(binding, [width])}>
            <IconButton icon={X} label={`Remove hidden layer ${i + 1}`} onClick={drop} />
          </FieldRow>
        );
      })}
      {all.length > MAX_ROWS && (
        <p className="muted">Select the other {all.length - MAX_ROWS} in the graph.</p>
      )}
      <button
        type="button"
        disabled={!output}
        onClick={() => tryEdit((present) => addHiddenLayer(present, output!))}
      >
        <Plus /> Add hidden layer
      </button>
    </Section>
  );
}

/** The width of each layer that looks along time, and the repeat count of each block. */
function TimeRows(): ReactElement[] {
  const { parts } = useLevel();
  const known = useIdentities();
  const blocks = blocksOf(parts);
  const shown = parts.filter((part) => !part.owner && (blocks.includes(part) || looksAlongTime(part)));
  return shown.slice(0, MAX_ROWS).flatMap((part) => {
    const binding = layerBinding(part, parts);
    const size = fieldsOf(binding.schema).find(({ key }) => key === 'width' || key === 'repeat');
    if (!size) return [];
    const field = { ...size, title: `${size.title} of ${part.id}` };
    return <FieldRow key={known.get(part.id)!.id} field={field} {...bind(binding, [size])} />;
  });
}
