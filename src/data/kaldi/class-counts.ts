import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { readObject } from '../../formats/kaldi/archive.ts';
import { readMarker } from '../../formats/kaldi/basic.ts';
import { readVector } from '../../formats/kaldi/vectors.ts';
import type { Classes } from '../types.ts';

/** Reads priors, as analyze-counts writes them. */
export async function readClassCounts(file: ByteSource, classes: Classes): Promise<Float32Array> {
  const counts = await readObject(file, (reader) => readVector(reader, readMarker(reader)));
  if (counts.length !== classes.count) {
    throw new UserError(
      `${file.name} has ${counts.length} counts, but the model has ${classes.count} classes. ` +
        `Give the counts of its training labels (analyze-counts --counts-dim=${classes.count}).`,
    );
  }
  if (counts.every((count) => count >= 0 && count < Infinity) && counts.some((count) => count > 0))
    return counts;
  throw new UserError(
    `${file.name}: counts must be finite, none negative and not all zero. Make them with analyze-counts.`,
  );
}
