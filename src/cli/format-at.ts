import type { FileHost } from '../base/host.ts';
import { type Format, formatOf } from '../data/files/format.ts';
import { openIfThere } from '../data/files/locate.ts';
import { sampleOf } from '../data/files/sample.ts';

/** What a file's first bytes say it is, or nothing if there is no such file. */
export async function formatAt(path: string, host: FileHost): Promise<Format | undefined> {
  const source = await openIfThere(host, path);
  return source && formatOf(await sampleOf(source));
}
