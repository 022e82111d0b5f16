import type { z } from 'zod';

/** A schema's complaints in one line, each with the path of its value. */
export function describeIssues(error: z.ZodError): string {
  const describe = ({ path, message }: z.core.$ZodIssue): string =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message;
  return error.issues.map(describe).join('; ');
}
