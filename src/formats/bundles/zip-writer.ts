import { Zip, ZipPassThrough } from 'fflate';
import type { ByteSink } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';

/** What a zip file holds without the 64-bit extension, less room for its directory. */
const MAX_FILES = 0xffff;
const MAX_BYTES = 4e9;
/** Info-ZIP takes the names of a zip from MS-DOS for its code page, even if they are marked as UTF-8. */
const UNIX_FILE = { os: 3, attrs: 0o100644 << 16 };

export type AddMember = (name: string, write: (sink: ByteSink) => Promise<void>) => Promise<void>;

/** Writes the members that `fill` adds one after the other, as they are. None is held in memory. */
export async function writeZip(sink: ByteSink, fill: (add: AddMember) => Promise<void>): Promise<void> {
  const names = new Set<string>();
  const ready: Uint8Array[] = [];
  let size = 0;
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    ready.push(bytes);
  });
  const flush = async (): Promise<void> => {
    for (const bytes of ready.splice(0)) {
      if ((size += bytes.length) > MAX_BYTES || names.size > MAX_FILES)
        throw new UserError('A zip file holds 65,535 files and 4 GB at most. Choose another format.');
      await sink.write(bytes);
    }
  };
  await fill(async (name, write) => {
    if (names.has(name)) throw new UserError(`Two files would be called ${name}. Make the keys unique.`);
    names.add(name);
    const member = Object.assign(new ZipPassThrough(name), UNIX_FILE);
    zip.add(member);
    await write({
      write(bytes) {
        member.push(bytes);
        return flush();
      },
    });
    member.push(new Uint8Array(0), true);
  });
  zip.end();
  await flush();
}
