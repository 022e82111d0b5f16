import { UserError } from '../base/errors.ts';
import type { Matrix } from '../base/matrix.ts';
import { dataSchema } from '../data/config.ts';
import { streamFeatures } from '../data/feature-stream.ts';
import { InputFiles } from '../data/files/input-files.ts';
import { readArchive } from '../formats/kaldi/archive.ts';
import { readMarker } from '../formats/kaldi/basic.ts';
import { readIntegerList } from '../formats/kaldi/vectors.ts';
import type { Model } from '../inference/model.ts';
import { createNodeHost } from '../node/host.ts';
import { pathsToRead } from '../node/specifiers.ts';
import { withFiles } from '../node/unchecked-data.ts';

export interface FeatureOptions {
  readonly sampleRate?: number;
  /** The frames are then those that this model takes: its front end makes them. */
  readonly model?: Model;
}

/** The utterances of anything that `copy-feats` reads, one at a time and in order. A row is a frame. */
export async function* readFeatures(
  specifier: string,
  { sampleRate, model }: FeatureOptions = {},
): AsyncGenerator<[key: string, frames: Matrix], void> {
  if (model && sampleRate !== undefined)
    throw new UserError('A model has its own sample rate. Leave out sampleRate.');
  if (model && model.frontEnd.cmvn !== 'none')
    throw new UserError('This model’s features need CMVN statistics. Make them with copy-feats.');
  const frontEnd = model && { ...model.frontEnd, labelFrom: undefined, speakerFrom: undefined };
  const { readable, writable } = new TransformStream<[string, Matrix], [string, Matrix]>();
  const writer = writable.getWriter();
  // Leaving the loop early cancels the stream, which fails the next write and so closes the files.
  const reading = withFiles(
    { feats: [specifier], sampleRate },
    dataSchema.parse({}),
    (files) =>
      streamFeatures(files, (key, { rows, cols, data }) =>
        writer.write([key, { rows, cols, data: data.slice() }]),
      ),
    frontEnd,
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
