// Features of any format, an utterance at a time and in order, with no index and no labels.
import { UserError } from '../base/errors.ts';
import { type Matrix, type RowBlock, rowsOf } from '../base/matrix.ts';
import { withRoom } from '../base/room.ts';
import { placed, readExactly } from '../formats/byte-reader.ts';
import { decodeBlock, rangeOf } from '../formats/kaldi/matrix.ts';
import { wrongKind } from '../formats/kaldi/value-kind.ts';
import { Deltas } from './audio/deltas.ts';
import { SlidingNorm } from './audio/sliding.ts';
import type { Features, UtteranceDetails } from './importer.ts';
import { NO_CONTEXT } from './index/feature-store.ts';
import { CmvnTable } from './kaldi/cmvn.ts';
import { readSpeakers } from './kaldi/speakers.ts';
import type { Receiver, SetFiles } from './set-files.ts';

/** The frames are valid only until the promise settles. */
export type FeatureVisitor = (key: string, frames: Matrix, details: UtteranceDetails) => Promise<void>;

/** An utterance's deltas are made this many frames at a time. */
const BLOCK_FRAMES = 8192;

/** Visits the features of a set, through the front end. Nothing is left out: what cannot be read is an error. */
export function streamFeatures(files: SetFiles, visit: FeatureVisitor): Promise<void> {
  return streamBlocks(
    files,
    (key, [{ rows, cols, data }], details) => visit(key, { rows, cols, data }, details),
    Infinity,
  );
}

/** The same, in blocks of rows, each valid until the next. */
export async function streamBlocks(
  files: SetFiles,
  visit: (key: string, blocks: Iterable<RowBlock>, details: UtteranceDetails) => Promise<void>,
  blockFrames = BLOCK_FRAMES,
): Promise<void> {
  const applyFrontEnd = await frontEndOf(files, blockFrames);
  const decode = decoder();
  for (const file of files.listed('features')) {
    const receiver: Receiver = {
      async addFeatures(key, features, details = {}) {
        if (details.margin) throw placed(wrongKind('example', 'features'), `${file.path}, entry ${key}`);
        await visit(key, applyFrontEnd(key, await decode(features)), details);
      },
      addLabels: async () => {},
      addSpeaker: () => {},
      keys: () => [],
      has: () => false,
      skip(key, problem) {
        throw new UserError(`${file.path}, entry ${key}: ${problem}`);
      },
    };
    await files.import(file, receiver);
  }
}

async function frontEndOf(
  files: SetFiles,
  blockFrames: number,
): Promise<(key: string, frames: Matrix) => Iterable<RowBlock>> {
  const cmvn = await CmvnTable.read(files);
  const deltas = await Deltas.create(files.setting.frontEnd.deltas);
  const speakers = new Map<string, string>();
  for await (const file of files.each('utt2spk'))
    await readSpeakers(file, (key, own) => speakers.set(key, own));
  const sliding = SlidingNorm.of(files.setting.frontEnd);
  const [normalised, centred, widened] = [reusedMatrix(), reusedMatrix(), reusedMatrix()];
  const normalise = (table: CmvnTable, key: string, { rows, cols, data }: Matrix): Matrix => {
    const row = table.find(key, speakers.get(key));
    if (row < 0)
      throw new UserError(
        `There are no CMVN statistics for ${key}. Give them and, if they are by speaker, utt2spk.`,
      );
    table.requireWidth(cols, `${key} has`);
    const result = normalised(rows, cols);
    result.data.set(data);
    table.apply(row, result.data);
    return result;
  };
  return function* (key, stored) {
    if (stored.data.length === 0) return yield stored;
    let frames = cmvn ? normalise(cmvn, key, stored) : stored;
    if (sliding) {
      const { rows, cols, data } = frames;
      frames = centred(rows, cols);
      sliding.apply(data, cols, 0, frames.data);
    }
    for (let first = 0; first < frames.rows; first += blockFrames) {
      const rows = Math.min(blockFrames, frames.rows - first);
      const block = deltas ? widened(rows, frames.cols * deltas.widening) : rowsOf(frames, first, rows);
      deltas?.apply(frames.data, frames.cols, first, block.data);
      yield { ...block, first, total: frames.rows };
    }
  };
}

/** Turns features into matrices, each valid until the next. */
function decoder(): (features: Features) => Promise<Matrix> {
  const decoded = reusedMatrix();
  return async (features) => {
    if ('data' in features) return features;
    if ('reader' in features) return features.reader(features.id, NO_CONTEXT);
    if ('blocks' in features) {
      const whole = decoded(features.rows, features.cols);
      let at = 0;
      for await (const { data } of features.blocks) whole.data.set(data, (at += data.length) - data.length);
      return whole;
    }
    const { source, stored, firstRow, rows, cols } = features;
    const { offset, length } = rangeOf(stored, firstRow, rows);
    const bytes = features.bytes ?? (await readExactly(source, offset, length));
    const matrix = decoded(rows, cols);
    decodeBlock(stored, bytes, features, matrix.data);
    return matrix;
  };
}

/** Gives matrices that share their memory. */
function reusedMatrix(): (rows: number, cols: number) => Matrix {
  let values = new Float32Array(0);
  return (rows, cols) => {
    values = withRoom(values, rows * cols);
    return { rows, cols, data: values.subarray(0, rows * cols) };
  };
}
