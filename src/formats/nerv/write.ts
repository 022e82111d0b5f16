import type { ByteSink } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { sum } from '../../base/lists.ts';
import type { Matrix } from '../../base/matrix.ts';
import { MAX_FLOAT_BYTES, writeFloats } from '../decimal.ts';
import { BLOCK_BYTES, LENGTH_DIGITS, LENGTH_LINE_BYTES, LINE_FEED, type Chunk } from './chunk.ts';
import { formatMetadata, MAX_METADATA_BYTES, metadataLength } from './metadata.ts';

/**
 * Writes a chunk file, holding one block of text at a time. `onProgress` gets the share that is written.
 * If this throws, the sink holds an unfinished file, which the caller must discard.
 */
export async function writeChunks(
  sink: ByteSink,
  chunks: readonly Chunk[],
  onProgress?: (share: number) => void,
): Promise<void> {
  const buffer = new Uint8Array(BLOCK_BYTES);
  const ids = new Set<string>();
  const total = sum(chunks.map(({ matrix }) => matrix.data.length));
  let written = 0;
  for (const chunk of chunks) {
    checkChunk(chunk, ids);
    ids.add(chunk.id);
    // The length comes first and a sink cannot seek. Formatting twice saves holding the chunk's whole text.
    let textBytes = 0;
    for (const { text } of formatRows(chunk.matrix, buffer)) textBytes += text.length;
    await sink.write(formatHead(chunk, textBytes));
    for (const { text, values } of formatRows(chunk.matrix, buffer)) {
      await sink.write(text);
      onProgress?.((written + values) / total);
    }
    written += chunk.matrix.data.length;
  }
}

function checkChunk(chunk: Chunk, earlierIds: Set<string>): void {
  const name = `Chunk ${JSON.stringify(chunk.id)}`;
  const { rows, cols, data } = chunk.matrix;
  if (data.length !== rows * cols)
    throw new RangeError(`${name} has ${data.length} values for ${rows} × ${cols}`);
  if (earlierIds.has(chunk.id)) {
    throw new UserError(`${name} occurs twice, and NERV refuses such a file. Rename one of them.`);
  }
  const length = metadataLength(chunk);
  if (length > MAX_METADATA_BYTES) {
    throw new UserError(
      `${name} has ${length} bytes of metadata, and NERV reads at most ${MAX_METADATA_BYTES}. Shorten its id or info.`,
    );
  }
}

/** The length, metadata and shape lines. */
function formatHead(chunk: Chunk, textBytes: number): Uint8Array {
  const encoder = new TextEncoder();
  const lines = `${formatMetadata(chunk)}\n${chunk.matrix.rows} ${chunk.matrix.cols}\n`;
  const length = LENGTH_LINE_BYTES + encoder.encode(lines).length + textBytes;
  return encoder.encode(`[${String(length).padStart(LENGTH_DIGITS, '0')}]\n${lines}`);
}

/** A line for each row, in blocks that all reuse `buffer`, each with the number of values up to its end. */
export function* formatRows(
  { cols, data }: Matrix,
  buffer: Uint8Array,
): Generator<{ text: Uint8Array; values: number }> {
  // In a matrix of one column, a line feed follows every value.
  const blockValues = Math.floor(buffer.length / (MAX_FLOAT_BYTES + 1));
  for (let done = 0; done < data.length;) {
    const blockEnd = Math.min(data.length, done + blockValues);
    let at = 0;
    while (done < blockEnd) {
      const rowEnd = done - (done % cols) + cols;
      const stop = Math.min(rowEnd, blockEnd);
      at = writeFloats(buffer, at, data.subarray(done, stop));
      if (stop === rowEnd) buffer[at++] = LINE_FEED;
      done = stop;
    }
    yield { text: buffer.subarray(0, at), values: done };
  }
}
