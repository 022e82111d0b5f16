// The limits on what a gzip or zip file may unpack to.
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';

const MAX_GB = 64;
/** Deflate can reach 1,032. Alignments, the most compressible of real data, reach some tens. */
const MAX_RATIO = 300;
/** This much is harmless whatever it came from. */
const ANY_RATIO_MB = 256;

/** `packed` is the bytes that gave `unpacked`, so that a stream is refused as soon as it swells. */
export function checkUnpacked({ name }: ByteSource, packed: number, unpacked: number): void {
  const excess =
    (unpacked > MAX_GB * 2 ** 30 && `${MAX_GB} GB`) ||
    (unpacked > ANY_RATIO_MB * 2 ** 20 && unpacked > MAX_RATIO * packed && `${MAX_RATIO} times its size`);
  if (excess)
    throw new UserError(`${name} unpacks to more than ${excess}, which is the limit. Unpack it first.`);
}
