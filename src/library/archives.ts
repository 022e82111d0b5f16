import type { Matrix } from '../base/matrix.ts';
import { dataSchema } from '../data/config.ts';
import { streamFeatures } from '../data/feature-stream.ts';
import { InputFiles } from '../data/files/input-files.ts';
import { readArchive } from '../formats/kaldi/archive.ts';
import { readMarker } from '../formats/kaldi/basic.ts';
import { readIntegerList } from '../formats/kaldi/vectors.ts';
import { createNodeHost } from '../node/host.ts';
import { pathsToRead } from '../node/specifiers.ts';
import { withFiles } from '../node/unchecked-data.ts';

/** The utterances of anything that `copy-feats` reads, one at a time and in order. A row is a frame. */
export async function* readFeatures(
  specifier: string,
  { sampleRate }: { sampleRate?: number } = {},
): AsyncGenerator<[key: string, frames: Matrix], void> {
  const { readable, writable } = new TransformStream<[string, Matrix], [string, Matrix]>();
  const writer = writable.getWriter();
  // Leaving the loop early cancels the stream, which fails the next write and so closes the files.
  const reading = withFiles({ feats: [specifier], sampleRate }, dataSchema.parse({}), (files) =>
    streamFeatures(files, (key, { rows, cols, data }) =>
      writer.write([key, { rows, cols, data: data.slice() }]),
    ),
  ).then(
    () => writer.close().catch(() => {}),
    (error: unknown) => writer.abort(error),
  );
  try {
    yield* readable;
  } finally {
    await reading;
  }
}

/** The entries of Kaldi archives of integers, which may be text, binary or gzipped. */
export async function* readAlignments(
  specifier: string,
): AsyncGenerator<[key: string, labels: Int32Array], void> {
  const host = createNodeHost();
  try {
    const inputs = new InputFiles(host, []);
    for (const path of pathsToRead(specifier)) {
      const entries = readArchive(await inputs.open(path), (reader) =>
        readIntegerList(reader, readMarker(reader)),
      );
      for await (const { key, value } of entries) yield [key, value];
    }
  } finally {
    host.close();
  }
}
