import type { ByteSink } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { sum } from '../../base/lists.ts';
import { MAX_FLOAT_BYTES } from '../decimal.ts';
import { RowFormatter } from '../decimal-rows.ts';
import { LENGTH_DIGITS, LENGTH_LINE_BYTES, type Chunk } from './chunk.ts';
import { formatMetadata, MAX_METADATA_BYTES, metadataLength } from './metadata.ts';

/** Enough for the text of 2,048 × 2,048 values. */
const MAX_KEPT_BYTES = 64 << 20;

/**
 * Writes a chunk file. `onProgress` gets the share that is written.
 * If this throws, the sink holds an unfinished file, which the caller must discard.
 */
export async function writeChunks(
  sink: ByteSink,
  chunks: readonly Chunk[],
  onProgress?: (share: number) => void,
): Promise<void> {
  const ids = new Set<string>();
  const total = sum(chunks.map(({ matrix }) => matrix.data.length));
  const keptBytes = Math.min(MAX_KEPT_BYTES, total * MAX_FLOAT_BYTES);
  const formatter = new RowFormatter(keptBytes);
  let written = 0;
  for (const chunk of chunks) {
    checkChunk(chunk, ids);
    ids.add(chunk.id);
    // The length comes first and a sink cannot seek, so text that is too long to keep is formatted twice.
    const blocks = [...formatter.blocks(chunk.matrix)];
    const textBytes = sum(blocks.map(({ text }) => text.length));
    await sink.write(formatHead(chunk, textBytes));
    for (const { text, values } of textBytes <= keptBytes ? blocks : formatter.blocks(chunk.matrix)) {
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
