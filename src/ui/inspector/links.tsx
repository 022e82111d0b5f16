// The fields that name other layers.
import { type ReactElement, useId } from 'react';
import { tryEdit } from '../graph/history.ts';
import { connect } from '../graph/model/edits.ts';
import { parameterIds, sharersOf, tie } from '../graph/model/names.ts';
import { downstream, hasOutput, type Part, partNamed } from '../graph/model/parts.ts';
import type { Box } from '../graph/model/view.ts';
import { useLevel } from '../graph/store.ts';

/** Any layer may be named, in whichever nested graph it lies. */
export function InputRows({ box }: { box: Box }): ReactElement[] {
  const { parts } = useLevel();
  const later = downstream(parts, box.layers);
  const sources = parts.filter((part) => hasOutput(part) && !later.has(part.id));
  return box.inlets.map(({ name, signal, readers }, i) => (
    <LayerChoice
      key={i}
      label={name[0].toUpperCase() + name.slice(1)}
      help="The layer that feeds this port."
      none="not connected"
      layers={sources}
      value={signal}
      onChange={(source) => tryEdit((present) => connect(present, source, readers))}
    />
  ));
}

export function TieRow({ part }: { part: Part }): ReactElement | null {
  const { parts } = useLevel();
  const alike = parts.filter(({ id, type }) => type === part.type && id !== part.id);
  const [sharer] = sharersOf(parts, part);
  if (Object.keys(parameterIds(part)).length === 0 || (alike.length === 0 && !sharer)) return null;
  return (
    <LayerChoice
      label="Tied to"
      help="Take another layer's parameters and options. The two are then trained as one."
      none="nothing"
      layers={alike}
      value={sharer?.id ?? ''}
      onChange={(other) => tryEdit((present) => tie(present, part, partNamed(present, other)))}
    />
  );
}

interface ChoiceProps {
  readonly label: string;
  readonly help: string;
  /** The words for the empty value. */
  readonly none: string;
  readonly layers: readonly Part[];
  readonly value: string;
  onChange(id: string): void;
}

function LayerChoice({ label, help, none, layers, value, onChange }: ChoiceProps): ReactElement {
  const id = useId();
  const names = new Set(['', ...layers.map((layer) => layer.id), value]);
  return (
    <div className="field" title={help}>
      <label htmlFor={id}>{label}</label>
      <select id={id} aria-description={help} value={value} onChange={({ target }) => onChange(target.value)}>
        {Array.from(names, (name) => (
          <option key={name} value={name}>
            {name || none}
          </option>
        ))}
      </select>
    </div>
  );
}
