import { z } from 'zod';
import { UserError } from './errors.ts';

/** A schema's complaints in one line, each with the path of its value. */
export function describeIssues(error: z.ZodError): string {
  const describe = ({ path, message }: z.core.$ZodIssue): string =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message;
  return error.issues.map(describe).join('; ');
}

export type StoredDocument = Readonly<Record<string, unknown>>;

/** Takes a document of one format to the next. It has not been checked yet, and may hold anything. */
export type Migration = (document: StoredDocument) => StoredDocument;

/**
 * Brings a stored document up to the format `newest`, checks it and fills in its defaults. `origin` names it in
 * messages. The first of `migrations` takes format 1 to 2, and so on.
 */
export function parseVersioned<T>(
  schema: z.ZodType<T>,
  newest: number,
  document: unknown,
  origin: string,
  migrations: readonly Migration[] = [],
): T {
  const version = z.object({ version: z.int().min(1) }).safeParse(document).data?.version ?? newest;
  if (version > newest) {
    throw new UserError(`${origin} is from a newer Nerv Studio (format ${version}). Update to open it.`);
  }
  const migrated = migrations
    .slice(version - 1)
    .reduce(
      (older, migrate, i) => ({ ...migrate(older), version: version + i + 1 }),
      document as StoredDocument,
    );
  return parse(schema, migrated, origin);
}

/** For migrations: changes a group of fields, which may be absent. Any other value stays, for the schema to refuse. */
export function changeGroup(group: unknown = {}, change: Migration): unknown {
  const isGroup = typeof group === 'object' && group !== null && !Array.isArray(group);
  return isGroup ? change(group as StoredDocument) : group;
}

export function parse<T>(schema: z.ZodType<T>, value: unknown, origin: string): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new UserError(`${origin}: ${describeIssues(result.error)}`);
  return result.data;
}
