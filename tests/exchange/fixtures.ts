import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const MODELS = join(import.meta.dirname, '../fixtures/models');
/** Their bytes, by name. */
export const models = Object.fromEntries(
  readdirSync(MODELS).map((name) => [name, readFileSync(join(MODELS, name))]),
);
