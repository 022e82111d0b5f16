import { UserError } from '../../base/errors.ts';
import type { ByteReader } from '../byte-reader.ts';
import { readMarker } from './basic.ts';
import { locateMatrix, readMatrix } from './matrix.ts';
import { peekValueKind, wrongKind } from './value-kind.ts';

const VARIANCE_FLOOR = 1e-20;

export interface CmvnStatistics {
  readonly mean: Float64Array;
  readonly variance: Float64Array;
}

/** Reads a matrix of two rows: the sums and then the count, and the sums of squares. */
export function readCmvnStatistics(reader: ByteReader): CmvnStatistics {
  const kind = peekValueKind(reader);
  if (kind !== 'matrix') throw wrongKind(kind, 'CMVN statistics');
  const { rows, cols, data } = readDoubles(reader);
  const count = data[cols - 1];
  if (rows !== 2 || cols < 2 || !(count > 0) || !data.every(Number.isFinite)) {
    throw new UserError(
      `this matrix of ${rows} by ${cols} is not CMVN statistics, which are two rows of finite sums, the first ending in a ` +
        'count of frames. Make them with compute-cmvn-stats.',
    );
  }
  const mean = data.slice(0, cols - 1).map((sum) => sum / count);
  return { mean, variance: mean.map((m, i) => Math.max(data[cols + i] / count - m * m, VARIANCE_FLOOR)) };
}

/** A variance is a small difference of large sums, so it needs all the bits that the file has. */
function readDoubles(reader: ByteReader): { rows: number; cols: number; data: Float64Array } {
  const binary = readMarker(reader);
  if (binary && reader.peek() === 'D'.charCodeAt(0)) {
    const { rows, cols } = locateMatrix(reader);
    reader.at -= 8 * rows * cols;
    reader.need(8 * rows * cols);
    return { rows, cols, data: new Float64Array(rows * cols).map(() => reader.float64()) };
  }
  const matrix = readMatrix(reader, binary);
  return { ...matrix, data: new Float64Array(matrix.data) };
}
