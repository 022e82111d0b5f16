import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';

const root = join(import.meta.dirname, '../../../shared');

/** A path in the reference material that lies beside the checkout. */
export const shared = (...parts) => join(root, ...parts);

/** `describe` for a suite that reads the reference material. Without it, the suite says that it was skipped. */
export function conformance(name, suite) {
  if (existsSync(root)) return describe(name, suite);
  process.stderr.write(`SKIPPED: "${name}" needs the reference files in ../shared\n`);
  return describe(name, (test) => test.skip('needs ../shared'));
}
