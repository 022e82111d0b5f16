import { type Matrix, transposed } from '../../base/matrix.ts';
import type { ByteReader } from '../byte-reader.ts';
import { CLOSE, expectToken, isLineEnd, OPEN, skipSpace } from './basic.ts';
import { parseTextMatrix, readMatrix } from './matrix.ts';

/** A layer's matrix, as inputs × outputs. Text can take gigabytes, so it is read a window at a time. */
export async function readWeights(reader: ByteReader, binary: boolean): Promise<Matrix> {
  if (binary) return transposed(await reader.parse(() => readMatrix(reader, true)));
  await reader.parse(() => (skipSpace(reader) === OPEN ? reader.skip(1) : expectToken(reader, '[')));
  const bands: Matrix[] = [];
  const above = { rows: 0, cols: 0 };
  while ((await reader.parse(() => reader.peek())) !== CLOSE) {
    const { rows, cols, data } = parseTextMatrix(await reader.parse(takeRows), above);
    if (rows > 0) bands.push({ rows, cols, data: data.slice() });
    Object.assign(above, { rows: above.rows + rows, cols });
  }
  reader.skip(1);
  return transposed(bands);
}

/** The whole lines that the window holds, up to any `]`. */
function takeRows(reader: ByteReader): Uint8Array {
  const rest = reader.bytes.subarray(reader.at);
  const close = rest.indexOf(CLOSE);
  const length = close >= 0 ? close : rest.findLastIndex(isLineEnd) + 1;
  // With no whole line, ask for more than there is.
  return reader.take(length || rest.length + 1);
}
