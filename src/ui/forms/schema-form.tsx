import type { ReactElement } from 'react';
import type { z } from 'zod';
import { Section } from '../controls/section.tsx';
import { FieldRow } from './field-row.tsx';
import { applies, edit, entryOf, type Field, fieldsIn, valueAt } from './fields.ts';

export interface Binding<T> {
  readonly schema: z.ZodType<T>;
  readonly document: unknown;
  /** By key, what an emptied field becomes, where its default would not suit. */
  readonly emptied?: Readonly<Record<string, unknown>>;
  /** Gets only documents that have passed the schema. */
  onChange(document: T): void;
}

interface Props<T> extends Binding<T> {
  readonly fields: readonly Field[];
  /** The groups that `fields` lie in. */
  readonly within?: readonly Field[];
}

/** A row for each field, and a folded section for each group. */
export function SchemaForm<T>({ fields, within = [], ...binding }: Props<T>): ReactElement[] {
  const shown = fields.filter((field) => applies(binding.document, within, fields, field));
  return shown.map((field) => {
    const path = [...within, field];
    const members = fieldsIn(binding.document, path);
    if (!members) return <FieldRow key={field.key} field={field} {...bind(binding, path)} />;
    const removable = within.at(-1)?.entry !== undefined;
    return (
      <Section key={field.key} title={field.title} folded={!removable}>
        <SchemaForm {...binding} fields={members} within={path} />
        {field.entry && <EntryAdder binding={binding} path={path} />}
        {removable && (
          <button type="button" className="link" onClick={() => bind(binding, path).onChange(undefined)}>
            Remove {field.title}
          </button>
        )}
      </Section>
    );
  });
}

/** Takes a name, and gives the set at `path` an entry of that name. */
function EntryAdder<T>({ binding, path }: { binding: Binding<T>; path: readonly Field[] }): ReactElement {
  const set = path.at(-1)!;
  const add = (name: unknown): string | undefined => {
    if (name === undefined) return undefined;
    const entry = entryOf(set, String(name));
    const { value = entry.schema.enum?.[0] ?? {}, onChange } = bind(binding, [...path, entry]);
    return onChange(value);
  };
  const field = { key: '', title: 'Add', description: set.description, optional: true };
  return (
    <FieldRow field={{ ...field, schema: { type: 'string', placeholder: 'name' } }} value="" onChange={add} />
  );
}

/** What a `FieldRow` needs to show and change the value at `path`. */
export function bind<T>(
  { schema, document, emptied, onChange }: Binding<T>,
  path: readonly Field[],
): { value: unknown; onChange(value: unknown): string | undefined } {
  return {
    value: valueAt(document, path),
    onChange(value) {
      const result = edit(schema, document, path, value ?? emptied?.[path.at(-1)!.key]);
      if (result.refusal === undefined) onChange(result.document);
      return result.refusal;
    },
  };
}
