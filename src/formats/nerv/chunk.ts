import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import type { LuaValue } from './lua.ts';

/** The types that stock NERV loads. Each holds one matrix. */
export const CHUNK_TYPES = ['nerv.LinearTransParam', 'nerv.BiasParam', 'nerv.MatrixParam'] as const;
export type ChunkType = (typeof CHUNK_TYPES)[number];

export interface Chunk {
  readonly id: string;
  readonly type: ChunkType;
  readonly info?: LuaValue;
  readonly matrix: Matrix;
}

/** A chunk opens with its whole length in bytes: `[`, this many digits, `]` and a line feed. */
export const LENGTH_DIGITS = 13;
export const LENGTH_LINE_BYTES = LENGTH_DIGITS + 3;

/** How much text is read at a time. */
export const BLOCK_BYTES = 1 << 20;

export const LINE_FEED = 0x0a;

export function isChunkType(type: string): type is ChunkType {
  return CHUNK_TYPES.some((known) => known === type);
}

/** Names a chunk by its id or, where that is not known yet, by its offset. */
export function chunkFault(source: ByteSource, chunk: string | number, problem: string): UserError {
  const place = typeof chunk === 'string' ? JSON.stringify(chunk) : `at byte ${chunk}`;
  return new UserError(`${source.name}: chunk ${place} ${problem}`);
}
