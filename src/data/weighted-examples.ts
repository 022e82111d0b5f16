// Weighted examples as nnet2 egs. Training makes the same selection live, in the SGD buffer.
import { UserError } from '../base/errors.ts';
import { type Matrix, zeros } from '../base/matrix.ts';
import { Random } from '../base/random.ts';
import type { Example } from '../formats/kaldi/examples.ts';
import type { Posteriors } from '../formats/kaldi/posteriors.ts';
import type { MatchedSet } from './check/match.ts';
import { MAIN_STREAM } from './config.ts';
import { layOut } from './index/frame-reader.ts';
import { groupsOf } from './index/groups.ts';
import type { Context } from './types.ts';

export interface ExampleOptions {
  readonly context: Context;
  /** This many last columns are not spliced, but taken from the centre frame. */
  readonly constantColumns: number;
  readonly seed: number;
}

/** Gives `write` an example for each selected frame, valid during the call, and counts those under the threshold. */
export async function makeExamples(
  set: MatchedSet,
  options: ExampleOptions,
  write: (key: string, example: Example) => Promise<void>,
): Promise<{ written: number; skipped: number }> {
  const { context, constantColumns, seed } = options;
  const counts = { written: 0, skipped: 0 };
  for (const group of groupsOf(set, set.usable())) {
    const stream = set.streams.get(MAIN_STREAM)!;
    if (constantColumns >= stream.width) {
      throw new UserError(
        `${constantColumns} constant columns leave none of the ${stream.width} to splice. Give fewer.`,
      );
    }
    const selections = await set.select(group, (utterance) => new Random(seed, 'keep', 0, utterance));
    const { runs, rows } = layOut(
      group.map((utterance) => ({ utterance, first: 0, count: set.lengths[utterance] })),
      context,
    );
    const all = zeros(rows, stream.width);
    await stream.read(runs, context, all.data);
    const window = zeros(context.left + 1 + context.right, stream.width - constantColumns);
    for (const [i, { labels, frames, underThreshold }] of selections.entries()) {
      const key = set.index.keys.get(group[i]);
      for (const t of frames) {
        const centre = (runs[i].row + t + context.left) * all.cols;
        copyRows(all, runs[i].row + t, window);
        const constants = all.data.subarray(centre + window.cols, centre + all.cols);
        await write(`${key}-${t}`, {
          labels: frameOf(labels, t),
          frames: window,
          leftContext: context.left,
          constants,
        });
      }
      counts.written += frames.length;
      counts.skipped += underThreshold;
    }
  }
  return counts;
}

/** Fills `to` with the first columns of the rows from `first` on. */
function copyRows(from: Matrix, first: number, to: Matrix): void {
  for (let row = 0, at = 0; row < to.rows; row++) {
    for (let col = 0, start = (first + row) * from.cols; col < to.cols; col++)
      to.data[at++] = from.data[start + col];
  }
}

function frameOf({ starts, classes, weights }: Posteriors, t: number): Posteriors {
  const [start, end] = [starts[t], starts[t + 1]];
  return {
    starts: Int32Array.of(0, end - start),
    classes: classes.subarray(start, end),
    weights: weights.subarray(start, end),
  };
}
