import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder that lasts as long as the process. The tuner's cache goes there too, so no run inherits another's choices. */
export function makeScratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'nerv-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  // Chrome lets no page open a folder that lies in the cache.
  process.env.XDG_CACHE_HOME = join(folder, 'cache');
  return folder;
}
