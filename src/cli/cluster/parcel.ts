// The files that a run and its jobs exchange: a JSON header and blocks of values, in a checkpoint's container.
import { UserError } from '../../base/errors.ts';
import { openCheckpoint, writeCheckpoint } from '../../formats/checkpoint.ts';
import { NodeFiles } from '../../node/files.ts';
import { writeOutput } from '../../node/output.ts';

export function writeParcel(
  path: string,
  header: object,
  blocks: Iterable<Float32Array> | AsyncIterable<Float32Array> = [],
): Promise<void> {
  return writeOutput(path, (sink) => writeCheckpoint(sink, header, blocks));
}

/** `read` takes the blocks one by one. The header is our own writing and has a checksum, so it is not examined. */
export async function readParcel<Header, T>(
  path: string,
  read: (header: Header, nextBlock: () => Promise<Float32Array>) => Promise<T>,
): Promise<T> {
  const files = new NodeFiles();
  try {
    const file = await openCheckpoint(await files.open(path));
    if (!file)
      throw new UserError(`${path} is damaged. Check the shared file system, and go on with --resume.`);
    const blocks = file.blocks();
    return await read(file.header as Header, async () => (await blocks.next()).value!);
  } finally {
    files.close();
  }
}
