// Features of any format, an utterance at a time and in order, with no index and no labels.
import { UserError } from '../base/errors.ts';
import { type Matrix, zeros } from '../base/matrix.ts';
import { decodeBlock, rangeOf } from '../formats/kaldi/matrix.ts';
import { wrongKind } from '../formats/kaldi/value-kind.ts';
import { placed, readExactly } from '../formats/byte-reader.ts';
import type { Features, UtteranceDetails } from './importer.ts';
import { withRoom } from './index/columns.ts';
import { NO_CONTEXT } from './index/feature-store.ts';
import { Keys } from './index/keys.ts';
import { CmvnTable } from './kaldi/cmvn.ts';
import { kaldiTransform } from './kaldi/front-end.ts';
import { readSpeakers } from './kaldi/speakers.ts';
import type { Receiver, SetFiles } from './set-files.ts';

/** The frames are valid only until the promise settles. */
export type FeatureVisitor = (key: string, frames: Matrix, details: UtteranceDetails) => Promise<void>;

/** Visits the features of a set, through the front end. Nothing is left out: what cannot be read is an error. */
export async function streamFeatures(files: SetFiles, visit: FeatureVisitor): Promise<void> {
  const applyFrontEnd = await frontEndOf(files);
  const decode = decoder();
  for (const file of files.listed('features')) {
    const keys = new Keys();
    const receiver: Receiver = {
      async addFeatures(key, features, details = {}) {
        if (details.margin) throw placed(wrongKind('example', 'features'), `${file.path}, entry ${key}`);
        keys.add(key);
        await visit(key, applyFrontEnd(key, await decode(features)), details);
      },
      addLabels: async () => {},
      keys: () => keys.all(),
      has: (key) => keys.find(key) >= 0,
      skip(key, problem) {
        throw new UserError(`${file.path}, entry ${key}: ${problem}`);
      },
    };
    await files.import(file, receiver);
  }
}

async function frontEndOf(files: SetFiles): Promise<(key: string, frames: Matrix) => Matrix> {
  const cmvn = await CmvnTable.read(files);
  const transform = kaldiTransform(cmvn, files.setting.frontEnd.deltas);
  if (!transform) return (_, frames) => frames;
  const speakers = new Map<string, string>();
  for await (const [key, speaker] of readSpeakers(await files.open('utt2spk'))) speakers.set(key, speaker);
  return (key, frames) => {
    if (frames.data.length === 0) return frames;
    const row = cmvn?.find(key, speakers.get(key)) ?? 0;
    if (row < 0)
      throw new UserError(
        `There are no CMVN statistics for ${key}. Give them and, if they are by speaker, utt2spk.`,
      );
    cmvn?.requireWidth(frames.cols, `${key} has`);
    const result = zeros(frames.rows, frames.cols * transform.widening);
    transform.apply(row, frames.data.slice(), frames.cols, 0, result.data);
    return result;
  };
}

/** Turns features into matrices, each valid until the next. */
function decoder(): (features: Features) => Promise<Matrix> {
  let values = new Float32Array(0);
  return async (features) => {
    if ('data' in features) return features;
    if ('reader' in features) return features.reader(features.id, NO_CONTEXT);
    const { source, stored, firstRow, rows, cols } = features;
    const { offset, length } = rangeOf(stored, firstRow, rows);
    const bytes = features.bytes ?? (await readExactly(source, offset, length));
    values = withRoom(values, rows * cols);
    const data = values.subarray(0, rows * cols);
    decodeBlock(stored, bytes, features, data);
    return { rows, cols, data };
  };
}
