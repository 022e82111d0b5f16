import { chunksOf, type ByteSink, type ByteSource } from '../../base/bytes.ts';
import { messageOf, UserError } from '../../base/errors.ts';
import { asciiAt } from '../magic.ts';
import { damagedBundle } from './zip.ts';

export interface TarMember {
  readonly path: string;
  /** In what was written to the sink. */
  readonly offset: number;
  readonly size: number;
}

export function isTar(head: Uint8Array): boolean {
  return asciiAt(head, 257, 5) === 'ustar' && head.subarray(0, 257).includes(0);
}

/** Writes the plain files of a tar to `sink`, one after another. */
export async function* untar(
  source: ByteSource,
  blocks: AsyncIterator<Uint8Array>,
  sink: ByteSink,
): AsyncGenerator<TarMember, void> {
  const { createTarDecoder } = await import('modern-tar');
  const stream = new ReadableStream<Uint8Array>({
    pull: async (controller) => {
      const next = await blocks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
  let offset = 0;
  for await (const { header, body } of blamed(
    source,
    stream.pipeThrough(createTarDecoder({ strict: true })),
  )) {
    if (header.type !== 'file') {
      await body.cancel();
      continue;
    }
    for await (const block of blamed(source, body)) await sink.write(block);
    yield { path: header.name, offset, size: header.size };
    offset += header.size;
  }
}

/** Puts the decoder's errors down to the file, but not those of whoever takes its output. */
async function* blamed<T>(source: ByteSource, stream: ReadableStream<T>): AsyncGenerator<T, void> {
  try {
    yield* chunksOf(stream);
  } catch (error) {
    throw error instanceof UserError ? error : damagedBundle(source.name, messageOf(error));
  }
}
