import type { ByteSource } from '../../base/bytes.ts';
import type { UserError } from '../../base/errors.ts';
import { zeros, type Matrix } from '../../base/matrix.ts';
import { isSpace, readFloats } from '../decimal.ts';
import { BLOCK_BYTES, CHUNK_TYPES, chunkFault, isChunkType, type Chunk } from './chunk.ts';
import { listChunks, type ChunkHeader } from './list.ts';

/** 2 GiB of float32. The largest matrix of the Switchboard net has 6 million values. */
const MAX_VALUES = 2 ** 29;
const QUOTED_BYTES = 24;

/**
 * Gives the chunks in file order, holding one matrix and one block of text at a time.
 * All headers are checked before the first matrix is read.
 */
export async function* readChunks(source: ByteSource): AsyncGenerator<Chunk> {
  for (const header of await listChunks(source)) {
    const { id, type, info } = header;
    if (!isChunkType(type)) {
      const problem = `has the unknown type ${JSON.stringify(type)}. Save it from NERV as one of ${CHUNK_TYPES.join(', ')}.`;
      throw chunkFault(source, id, problem);
    }
    const matrix = allocate(source, header);
    await readValues(source, header, matrix);
    yield info === undefined ? { id, type, matrix } : { id, type, info, matrix };
  }
}

function allocate(source: ByteSource, { id, shape, start, end }: ChunkHeader): Matrix {
  if (!shape)
    throw chunkFault(
      source,
      id,
      'does not give its rows and columns, as two whole numbers, after its metadata.',
    );
  const { rows, cols } = shape;
  if (Math.max(rows, cols, rows * cols) > MAX_VALUES) {
    throw chunkFault(source, id, `is ${rows} × ${cols}, over the limit of ${MAX_VALUES} values in a matrix.`);
  }
  // Each value takes a digit and the space before it.
  if (2 * rows * cols > end - start) throw tooFewValues(source, id, shape);
  return zeros(rows, cols);
}

/** As in NERV, line breaks mean nothing and what follows the last value is ignored. */
async function readValues(
  source: ByteSource,
  { id, start, end }: ChunkHeader,
  matrix: Matrix,
): Promise<void> {
  const { data } = matrix;
  for (let offset = start, filled = 0; filled < data.length;) {
    const block = await source.read(offset, Math.min(BLOCK_BYTES, end - offset));
    if (block.length === 0) throw tooFewValues(source, id, matrix);
    // A word that the block may have cut is left for the next block.
    const stop = (offset + block.length < end && block.findLastIndex(isSpace) + 1) || block.length;
    const { count, next } = readFloats(block, 0, stop, data.subarray(filled));
    filled += count;
    if (filled < data.length && next < stop) {
      throw chunkFault(source, id, describeBadWord(block.subarray(next), filled, matrix.cols));
    }
    offset += stop;
  }
}

function tooFewValues(source: ByteSource, id: string, { rows, cols }: Omit<Matrix, 'data'>): UserError {
  return chunkFault(source, id, `has too few values for a ${rows} × ${cols} matrix. Export the file again.`);
}

function describeBadWord(bytes: Uint8Array, index: number, cols: number): string {
  const [word] = new TextDecoder().decode(bytes.subarray(0, QUOTED_BYTES)).split(/[ \t\r\n]/);
  const place = `row ${Math.floor(index / cols) + 1}, column ${(index % cols) + 1}`;
  const remedy = word.includes(',')
    ? 'Values take a decimal point, not a comma, and are separated by spaces.'
    : 'Export the file again.';
  return `has ${JSON.stringify(word)} at ${place}, which is not a number. ${remedy}`;
}
