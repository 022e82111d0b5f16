import type { KeyboardEvent, ReactElement } from 'react';
import { messageOf } from '../../base/errors.ts';
import { isTemporal } from '../../network/analyse.ts';
import { LAYERS } from '../../network/layers/index.ts';
import { Section } from '../controls/section.tsx';
import { FieldRow } from '../forms/field-row.tsx';
import { type Field, fieldsOf } from '../forms/fields.ts';
import { SchemaForm } from '../forms/schema-form.tsx';
import { COMMANDS, run } from '../graph/commands.ts';
import { FixButton } from '../graph/faults.tsx';
import { COSTS, useCosts } from '../graph/figures/figures.ts';
import { SPAN } from '../graph/figures/spans.ts';
import { focusCanvas, LAYER_FORM_ID } from '../graph/focus.ts';
import { edit } from '../graph/history.ts';
import { copyFinder } from '../graph/model/blocks.ts';
import { rename } from '../graph/model/names.ts';
import type { Part } from '../graph/model/parts.ts';
import { type Box, frozenAmong } from '../graph/model/view.ts';
import { useAnalysis, useLevel } from '../graph/store.ts';
import { LockedInRun } from '../run/locked-in-run.tsx';
import { Facts } from './facts.tsx';
import { layerBinding } from './layer-binding.ts';
import { InputRows, TieRow } from './links.tsx';

const NAME: Field = {
  key: 'id',
  title: 'Name',
  description: 'Letters, digits and underscores. A renamed layer keeps its weights.',
  schema: { type: 'string' },
  optional: false,
};

const FROZEN: Field = {
  key: 'frozen',
  title: 'Frozen',
  description: 'Keep the parameters of all these layers as they are.',
  schema: { type: 'boolean' },
  optional: false,
};

export function LayerSection({ box, part }: { box: Box; part: Part }): ReactElement {
  const { title, help, options } = LAYERS[part.type];
  const { parts } = useLevel();
  const { layers, faults } = useAnalysis();
  const widths = (signals: readonly string[]): string =>
    signals.map((id) => layers.get(id)?.width ?? '?').join(', ');
  const copyOf = copyFinder(parts, part.owner);
  const sides = [widths(box.inlets.map(({ signal }) => copyOf(signal))), widths(box.sources)];
  const nested = part.type === 'graph';
  const own = faults.filter(({ layer }) => layer === box.id || box.layers.includes(layer!));
  return (
    <Section title={title} note={sides.filter(Boolean).join(' → ')}>
      <p className="formula">{help}</p>
      {own.slice(0, 2).map((fault) => (
        <div key={fault.message} className="callout error">
          {fault.message}
          <FixButton fault={fault} />
        </div>
      ))}
      <LockedInRun>
        <div id={LAYER_FORM_ID} className="layer-form" onKeyDown={leaveOnEscape}>
          <FieldRow field={NAME} value={part.id} onChange={(name) => renameTo(part, String(name ?? ''))} />
          <SchemaForm {...layerBinding(part, parts)} fields={fieldsOf(options)} />
          {nested && <FrozenRow boxes={[box]} />}
          <TieRow part={part} />
          <InputRows box={box} />
        </div>
      </LockedInRun>
      {nested && (
        <button type="button" onClick={openSelected}>
          Open
        </button>
      )}
      <Facts figures={COSTS} of={useCosts(box.layers)} />
      {isTemporal([...layers.values()]) && <Facts figures={SPAN} of={layers.get(box.sources[0])?.span} />}
    </Section>
  );
}

export function SelectionSection({ boxes }: { boxes: readonly Box[] }): ReactElement {
  const layers = boxes.flatMap((box) => box.layers);
  return (
    <Section title="Selection" note={`${layers.length} layers`}>
      <LockedInRun>
        <FrozenRow boxes={boxes} />
      </LockedInRun>
      <Facts figures={COSTS} of={useCosts(layers)} />
    </Section>
  );
}

function FrozenRow({ boxes }: { boxes: readonly Box[] }): ReactElement | null {
  const frozen = frozenAmong(boxes);
  if (frozen === undefined) return null;
  return <FieldRow field={FROZEN} value={frozen} onChange={() => void run(COMMANDS.freeze)} />;
}

/** Gives the reason if the name is refused. */
function renameTo({ id }: Part, name: string): string | undefined {
  try {
    edit((parts) => ({ parts: rename(parts, id, name), ids: [name] }));
  } catch (error) {
    return messageOf(error);
  }
  return undefined;
}

function openSelected(): void {
  run(COMMANDS.open);
  focusCanvas();
}

function leaveOnEscape({ key, target }: KeyboardEvent): void {
  // In an open list, Escape only closes that.
  if (target instanceof HTMLOptionElement) return;
  // Later, so that a field has given up its text by the time that it is left.
  if (key === 'Escape') queueMicrotask(focusCanvas);
}
