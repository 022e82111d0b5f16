import { mkdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Cache } from '../base/host.ts';
import { writeText } from './output.ts';

const path = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nerv-studio', 'cache.json');

/** A file that is missing or damaged holds nothing. */
function entries(): Promise<Record<string, unknown>> {
  return readFile(path(), 'utf8')
    .then((text) => ({ ...JSON.parse(text) }))
    .catch(() => ({}));
}

export const fileCache: Cache = {
  get: async (key) => (await entries())[key],
  async set(key, value) {
    await mkdir(dirname(path()), { recursive: true });
    await writeText(path(), `${JSON.stringify({ ...(await entries()), [key]: value }, null, 2)}\n`);
  },
};
