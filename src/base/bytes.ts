/** Random access to bytes that may be far larger than memory. */
export interface ByteSource {
  /** What messages call it: the path as the user gave it. */
  readonly name: string;
  readonly size: number;
  /** Gives fewer than `length` bytes only at the end. A call can cost half a millisecond in a browser. */
  read(offset: number, length: number): Promise<Uint8Array>;
}

export interface ByteSink {
  /** The caller may reuse `bytes` once the promise settles. */
  write(bytes: Uint8Array): Promise<void>;
}

export function memorySource(name: string, bytes: Uint8Array): ByteSource {
  return {
    name,
    size: bytes.length,
    read: async (offset, length) => bytes.subarray(offset, offset + length),
  };
}

/** `size` bytes of a source from `offset` on, as a source of their own. */
export function partOf(source: ByteSource, name: string, offset: number, size: number): ByteSource {
  return {
    name,
    size,
    read: (at, length) => source.read(offset + at, Math.max(0, Math.min(length, size - at))),
  };
}

/** Safari cannot iterate a stream itself. */
export async function* chunksOf<T>(stream: ReadableStream<T>): AsyncGenerator<T, void> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** All of a source, in order. */
export async function* blocksOf(source: ByteSource, blockBytes: number): AsyncGenerator<Uint8Array, void> {
  for (let offset = 0; offset < source.size; offset += blockBytes)
    yield await source.read(offset, blockBytes);
}
