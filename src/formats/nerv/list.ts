/** Finds the chunks of a file by their lengths, and reads their opening lines. */
import type { ByteSource } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import { isSpace } from '../decimal.ts';
import { BLOCK_BYTES, chunkFault, LENGTH_LINE_BYTES, LINE_FEED } from './chunk.ts';
import { BYTE_ORDER_MARK, charactersOf, LENGTH, markLength } from './opening.ts';
import { MAX_METADATA_BYTES, parseMetadata, type Metadata } from './metadata.ts';

export interface ChunkHeader extends Metadata {
  /** The two whole numbers that open the payload, if it opens so. A user-defined type may hold anything. */
  readonly shape?: { readonly rows: number; readonly cols: number };
  /** The offsets of the rest of the payload. */
  readonly start: number;
  readonly end: number;
}

const LENGTH_LINE = new RegExp(String.raw`${LENGTH.source}(\r?)\n`);
const SHAPE = /^\s*\+?(\d+)\s+\+?(\d+)(?!\S)/;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;
/** Enough for the length, metadata and shape lines. */
const HEAD_BYTES = 2048;

const EDITED = 'Editing a chunk file as text spoils its lengths: use the file as it was written.';

/** The headers of all chunks, of any type, at the cost of one short read each. */
export async function listChunks(source: ByteSource): Promise<ChunkHeader[]> {
  const headers = new Map<string, ChunkHeader>();
  let offset = markLength(await source.read(0, BYTE_ORDER_MARK.length));
  for (;;) {
    const head = await source.read(offset, HEAD_BYTES);
    if (isTrailer(head, offset)) return [...headers.values()];
    const header = await readHeader(source, offset, head);
    if (headers.has(header.id)) {
      throw chunkFault(
        source,
        header.id,
        `occurs again at byte ${offset}. Each id must be unique in its file.`,
      );
    }
    headers.set(header.id, header);
    offset = header.end;
  }
}

/** Like NERV we pass over a few stray bytes after the last chunk, unless they are part of a chunk or a value. */
function isTrailer(head: Uint8Array, offset: number): boolean {
  if (head.length < HEAD_BYTES && head.every(isSpace)) return true;
  return offset >= LENGTH_LINE_BYTES && head.length < LENGTH_LINE_BYTES && !/[[\d]/.test(charactersOf(head));
}

async function readHeader(source: ByteSource, offset: number, head: Uint8Array): Promise<ChunkHeader> {
  const lengthLine = LENGTH_LINE.exec(charactersOf(head.subarray(0, LENGTH_LINE_BYTES + 1)));
  if (!lengthLine) throw chunkFault(source, offset, lengthLineProblem(offset, head));
  const [line, digits, carriageReturn] = lengthLine;
  const length = Number(digits);
  const end = carriageReturn
    ? await convertedEnd(source, offset, length)
    : await plainEnd(source, offset + length);
  if (end > source.size) {
    const problem = `is cut short: it should have ${length} bytes, but the file ends first. Copy or export it again.`;
    throw chunkFault(source, offset, problem);
  }

  const body = head.subarray(line.length, end - offset);
  const lineEnd = body.subarray(0, MAX_METADATA_BYTES + carriageReturn.length + 1).indexOf(LINE_FEED);
  if (lineEnd < 0) {
    const problem =
      body.length > MAX_METADATA_BYTES
        ? `has a metadata line of more than ${MAX_METADATA_BYTES} bytes, which NERV refuses too. Shorten its info.`
        : `has a length of ${length} bytes, too small to hold its metadata line. ${EDITED}`;
    throw chunkFault(source, offset, problem);
  }
  const metadata = readMetadata(source, offset, body.subarray(0, lineEnd));
  const payload = offset + line.length + lineEnd + 1;
  const shape = SHAPE.exec(charactersOf(body.subarray(lineEnd + 1)));
  // A number that reaches the end of `head` may go on beyond it.
  if (!shape || payload + shape[0].length === offset + HEAD_BYTES)
    return { ...metadata, start: payload, end };
  const [text, rows, cols] = shape;
  return {
    ...metadata,
    shape: { rows: Number(rows), cols: Number(cols) },
    start: payload + text.length,
    end,
  };
}

function lengthLineProblem(offset: number, head: Uint8Array): string {
  if (head.length <= LENGTH_LINE_BYTES && charactersOf(head).startsWith('[')) {
    return 'is cut short within its length line. Copy or export the file again.';
  }
  if (LENGTH.test(charactersOf(head))) {
    return `has added spaces or a changed line end after its length. ${EDITED}`;
  }
  const remedy =
    offset < LENGTH_LINE_BYTES ? 'This is not a NERV chunk file, or its start was changed.' : EDITED;
  return `does not begin with a length line such as [0000000000084]. ${remedy}`;
}

function readMetadata(source: ByteSource, offset: number, line: Uint8Array): Metadata {
  try {
    return parseMetadata(line);
  } catch (error) {
    const cause = messageOf(error).replace(/^\[\d+:\d+\] /, '');
    const remedy = 'It must be a Lua table such as {id="w",type="nerv.MatrixParam"}.';
    throw chunkFault(source, offset, `has a bad metadata line: ${cause}. ${remedy}`);
  }
}

/** Lets the file lack its very last line feed, if the space before it shows that the last value is whole. */
async function plainEnd(source: ByteSource, end: number): Promise<number> {
  if (end !== source.size + 1) return end;
  const [last] = await source.read(source.size - 1, 1);
  return last === SPACE ? source.size : end;
}

/**
 * Where a chunk ends in a file whose line ends were changed to CRLF after writing, or infinity if it is cut short.
 * Its length does not count the carriage returns, so this alone has to look through the payload.
 */
async function convertedEnd(source: ByteSource, offset: number, length: number): Promise<number> {
  let at = offset;
  for (let left = length; left > 0;) {
    const block = await source.read(at, Math.min(Math.max(left, HEAD_BYTES), BLOCK_BYTES));
    if (block.length === 0) return Infinity;
    for (let i = 0; i < block.length && left > 0; i++, at++) if (block[i] !== CARRIAGE_RETURN) left--;
  }
  return at;
}
