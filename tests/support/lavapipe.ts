import { describe } from 'vitest';
import { findLavapipe } from '../../scripts/lavapipe.ts';
import { reportMissing } from './tools.ts';

/**
 * `describe` for a suite that needs f16 and subgroup matrices. It makes lavapipe the adapter of the whole file.
 * Without it, the suite says that it was skipped.
 */
export function onLavapipe(name, suite) {
  const manifest = findLavapipe();
  if (manifest) process.env.VK_DRIVER_FILES = manifest;
  else reportMissing(name, 'lavapipe, under LAVAPIPE_PREFIX');
  return describe.skipIf(!manifest)(name, suite);
}
