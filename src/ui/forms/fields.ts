// Turns a zod schema into the description of a form, by way of JSON Schema.
import { z } from 'zod';

type Json = z.core.JSONSchema.JSONSchema;

export interface Field {
  readonly key: string;
  readonly title: string;
  readonly description?: string;
  readonly schema: Json;
  /** Whether it may be left unset. */
  readonly optional: boolean;
  /** Present for a group. */
  readonly fields?: readonly Field[];
  /** Present for a set of like values or groups, under names of the user's: what each is. */
  readonly entry?: Json;
}

const known = new WeakMap<z.ZodType, Field[]>();

export function fieldsOf(schema: z.ZodType): Field[] {
  if (!known.has(schema))
    known.set(schema, membersOf(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })));
  return known.get(schema)!;
}

/** What is `readOnly` is the studio's to write, and is no setting. */
function membersOf({ properties = {}, required = [] }: Json): Field[] {
  const members = Object.entries(properties as Record<string, Json>).filter(([, { readOnly }]) => !readOnly);
  return members.map(([key, schema]) => ({
    key,
    title: schema.title ?? inWords(key),
    description: schema.description,
    schema,
    optional: schema.default === undefined && !required.includes(key),
    fields: schema.properties && membersOf(schema),
    entry: schema.propertyNames ? (schema.additionalProperties as Json) : undefined,
  }));
}

/** The fields of a group, or those that a set holds in `document`. */
export function fieldsIn(document: unknown, path: readonly Field[]): readonly Field[] | undefined {
  const field = path.at(-1)!;
  if (!field.entry) return field.fields;
  return Object.keys(valueAt(document, path) ?? {}).map((name) => entryOf(field, name));
}

export function entryOf({ entry = {} }: Field, name: string): Field {
  return {
    key: name,
    title: name,
    schema: entry,
    optional: true,
    fields: entry.properties && membersOf(entry),
  };
}

/** `frontEnd` and `front-end` become "Front end". */
function inWords(key: string): string {
  const words = key.replace(/-|(?=[A-Z])/g, ' ').toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** All that the field can hold, if that is a short list. */
export function choicesOf({ schema, optional }: Field): unknown[] | undefined {
  const choices = schema.type === 'boolean' ? [true, false] : schema.enum;
  return choices && (optional ? [undefined, ...choices] : choices);
}

/** A list has commas between its items, and as in a CSV file, quotes around any that would be misread without. */
export function toText(value: unknown): string {
  if (!Array.isArray(value)) return String(value ?? '');
  const quoted = (item: string): string =>
    /[",]|^\s|\s$|^$/.test(item) ? `"${item.replaceAll('"', '""')}"` : item;
  return value.map((item) => quoted(String(item))).join(', ');
}

/** Empty text unsets the field, which brings its default back. The schema judges the rest. */
export function fromText(field: Field, typed: string): unknown {
  const { schema } = field;
  const text = typed.trim();
  if (text === '') return undefined;
  if (schema.type === 'string') return text;
  if (isNumberList(schema))
    return text
      .split(/[\s,;[\]]+/)
      .filter(Boolean)
      .map(Number);
  if (schema.type === 'array') return namesIn(text);
  if (!Number.isNaN(Number(text))) return Number(text);
  return choicesOf(field)?.find((choice) => toText(choice) === text) ?? text;
}

function namesIn(text: string): string[] {
  const items = text.matchAll(/"((?:[^"]|"")*)"(?=\s*(?:,|$))|[^\s,][^,]*/g);
  return Array.from(items, ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.trim());
}

function isNumberList({ type, items }: Json): boolean {
  return type === 'array' && ['number', 'integer'].includes(String((items as Json | undefined)?.type));
}

/** What a schema of numbers and fixed words takes, such as "a whole number from 1 to 64". */
function expectation(schema: Json): string | undefined {
  if (schema.anyOf) {
    const parts = schema.anyOf.map(expectation);
    return parts.includes(undefined) ? undefined : parts.join(', or ');
  }
  if (isNumberList(schema)) {
    const most = schema.maxItems === undefined ? '' : ` of up to ${schema.maxItems}`;
    return `a list${most} with commas between, each ${expectation(schema.items as Json)}`;
  }
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.type !== 'integer' && schema.type !== 'number') return undefined;
  // zod gives every integer the bounds of exact arithmetic, which are no help to anyone.
  const bound = (words: string, value: unknown): string | false =>
    typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER && `${words} ${value}`;
  const low = bound('from', schema.minimum) || bound('above', schema.exclusiveMinimum);
  const high = bound('up to', schema.maximum) || bound('to below', schema.exclusiveMaximum);
  return [schema.type === 'integer' ? 'a whole number' : 'a number', low, high].filter(Boolean).join(' ');
}

/** The document with one value changed, or what is wrong with that value. */
export function edit<T>(
  schema: z.ZodType<T>,
  document: unknown,
  path: readonly Field[],
  value: unknown,
): { document: T; refusal?: undefined } | { refusal: string } {
  const result = schema.safeParse(withValue(document, path, value));
  if (result.success) return { document: result.data };
  const [issue] = result.error.issues;
  const field = path.at(-1)!;
  const expected =
    issue.code !== 'custom' &&
    issue.path.findLast((step) => typeof step === 'string') === field.key &&
    expectation(field.schema);
  return { refusal: expected ? `Use ${expected}.` : issue.message };
}

export function valueAt(document: unknown, path: readonly Field[]): unknown {
  const value = path.reduce((parent, { key }) => (parent as Record<string, unknown>)?.[key], document);
  return value ?? path.at(-1)!.schema.default;
}

/** A field whose metadata has `when: {key: values}` counts only while its neighbour `key` has one of them. */
export function applies(
  document: unknown,
  within: readonly Field[],
  fields: readonly Field[],
  field: Field,
): boolean {
  return Object.entries((field.schema.when ?? {}) as Record<string, unknown[]>).every(([key, values]) =>
    values
      .map(toText)
      .includes(toText(valueAt(document, [...within, fields.find((other) => other.key === key)!]))),
  );
}

function withValue(document: unknown, [field, ...rest]: readonly Field[], value: unknown): unknown {
  if (!field) return value;
  const members = document as Record<string, unknown> | undefined;
  const changed = { ...members, [field.key]: withValue(members?.[field.key], rest, value) };
  if (changed[field.key] === undefined) delete changed[field.key];
  return changed;
}
