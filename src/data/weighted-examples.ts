// Weighted examples as nnet2 egs. Training makes the same selection live, in the SGD buffer.
import { UserError } from '../base/errors.ts';
import { zeros } from '../base/matrix.ts';
import { Random } from '../base/random.ts';
import { carved } from '../base/slab.ts';
import type { Example } from '../formats/kaldi/examples.ts';
import { copyBlock } from '../formats/kaldi/matrix.ts';
import type { Posteriors } from '../formats/kaldi/posteriors.ts';
import type { MatchedSet } from './check/match.ts';
import { MAIN_STREAM } from './config.ts';
import { layOut } from './index/frame-reader.ts';
import { readingGroups } from './index/groups.ts';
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
  for (const group of readingGroups(set, set.usable())) {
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
    const spliced = copyBlock(all, { firstRow: 0, rows, firstCol: 0, cols: stream.width - constantColumns });
    const height = context.left + 1 + context.right;
    for (const [i, { labels, frames, underThreshold }] of selections.entries()) {
      const key = set.index.keys.get(group[i]);
      for (const t of frames) {
        const top = runs[i].row + t;
        const centre = (top + context.left) * all.cols;
        const { cols, data } = spliced;
        await write(`${key}-${t}`, {
          labels: frameOf(labels, t),
          frames: { rows: height, cols, data: data.subarray(top * cols, (top + height) * cols) },
          leftContext: context.left,
          constants: all.data.subarray(centre + cols, centre + all.cols),
        });
      }
      counts.written += frames.length;
      counts.skipped += underThreshold;
    }
  }
  return counts;
}

function frameOf({ starts, classes, weights }: Posteriors, t: number): Posteriors {
  const [start, end] = [starts[t], starts[t + 1]];
  return {
    starts: carved(Int32Array, [0, end - start]),
    classes: classes.subarray(start, end),
    weights: weights.subarray(start, end),
  };
}
