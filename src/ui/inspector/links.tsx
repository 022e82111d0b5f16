// The fields that name other layers.
import type { ReactElement } from 'react';
import { SelectRow } from '../controls/select.tsx';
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
    <SelectRow
      key={i}
      label={name[0].toUpperCase() + name.slice(1)}
      help="The layer that feeds this port."
      choices={namesOf(sources, signal)}
      nameOf={(id) => id || 'not connected'}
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
    <SelectRow
      label="Tied to"
      help="Take another layer's parameters and options. The two are then trained as one."
      choices={namesOf(alike, sharer?.id ?? '')}
      nameOf={(id) => id || 'nothing'}
      value={sharer?.id ?? ''}
      onChange={(other) => tryEdit((present) => tie(present, part, partNamed(present, other)))}
    />
  );
}

/** The empty name stands for none. The present value is always among them. */
function namesOf(layers: readonly Part[], value: string): string[] {
  return [...new Set(['', ...layers.map(({ id }) => id), value])];
}
