import type { ReactElement } from 'react';
import type { z } from 'zod';
import { Section } from '../controls/section.tsx';
import { FieldRow } from './field-row.tsx';
import { applies, edit, type Field, valueAt } from './fields.ts';

export interface Binding<T> {
  readonly schema: z.ZodType<T>;
  readonly document: unknown;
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
    if (!field.fields) return <FieldRow key={field.key} field={field} {...bind(binding, path)} />;
    return (
      <Section key={field.key} title={field.title} folded>
        <SchemaForm {...binding} fields={field.fields} within={path} />
      </Section>
    );
  });
}

/** What a `FieldRow` needs to show and change the value at `path`. */
export function bind<T>(
  { schema, document, onChange }: Binding<T>,
  path: readonly Field[],
): { value: unknown; onChange(value: unknown): string | undefined } {
  return {
    value: valueAt(document, path),
    onChange(value) {
      const result = edit(schema, document, path, value);
      if (result.refusal === undefined) onChange(result.document);
      return result.refusal;
    },
  };
}
