import { z } from 'zod';
import { UserError } from './errors.ts';

/** A schema's complaints in one line, each with the path of its value. */
export function describeIssues(error: z.ZodError): string {
  const describe = ({ path, message }: z.core.$ZodIssue): string =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message;
  return error.issues.map(describe).join('; ');
}

/** Checks a stored document and fills in its defaults. `origin` names it in messages. */
export function parseVersioned<T>(
  schema: z.ZodType<T>,
  newest: number,
  document: unknown,
  origin: string,
): T {
  const version = z.object({ version: z.number() }).safeParse(document).data?.version ?? 0;
  if (version > newest) {
    throw new UserError(`${origin} is from a newer Nerv Studio (format ${version}). Update to open it.`);
  }
  return parse(schema, document, origin);
}

export function parse<T>(schema: z.ZodType<T>, value: unknown, origin: string): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new UserError(`${origin}: ${describeIssues(result.error)}`);
  return result.data;
}
