// The forward pass: a model applied to features that have no labels.
import type { Backend } from '../backends/backend.ts';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { firstNotFinite, type Matrix, type RowBlock, type RowBlocks, rowsOf, zeros } from '../base/matrix.ts';
import { withSetFiles } from '../data/dataset.ts';
import type { UtteranceDetails } from '../data/importer.ts';
import type { Setting } from '../data/set-files.ts';
import type { Fill } from '../data/types.ts';
import { UnlabelledSet, type Utterance } from '../data/unlabelled.ts';
import { rowsAt, type Engine } from '../engine/engine.ts';
import { type Model, widthsRead } from './model.ts';
import { modelFor } from './output.ts';
import { outputsOf, Session } from './session.ts';

/** As text, this many values take 4 MB. */
const BLOCK_VALUES = 1 << 18;

/** It must take all the blocks before its promise settles. */
export type OutputVisitor<Details = UtteranceDetails> = (
  key: string,
  blocks: RowBlocks,
  details: Details,
) => Promise<void>;

/**
 * Visits each utterance of the setting's test set, in order, with its `output`: `posterior`, `loglike`, `scores`
 * or a layer's id. It holds one fill of features and a few batches of results, however long an utterance is.
 */
export async function forward(
  model: Model,
  output: string,
  setting: Setting,
  host: FileHost,
  backend: Backend,
  visit: OutputVisitor<Omit<Utterance, 'key'>>,
): Promise<void> {
  const applied = modelFor(model, output);
  const session = new Session(applied, backend);
  const { reading, batchSize, stride } = session;
  const unlabelled = {
    record: model.frontEnd,
    ...setting,
    frontEnd: { ...setting.frontEnd, labelFrom: undefined },
  };
  await withSetFiles('test', unlabelled, host, async (files) => {
    // A stream that only a criterion reads need not be given.
    const set = await UnlabelledSet.open(files, widthsRead(applied.graph, model), reading, batchSize);
    try {
      const engine = await session.engineFor(set.capacity);
      let done = 0;
      const take = await rowsFrom(allBatches(engine, set.fills()));
      async function* blocksOf({ key, frames }: Utterance): AsyncGenerator<RowBlock, void> {
        const total = rowsAt(stride, frames);
        let first = 0;
        do {
          setting.signal?.throwIfAborted();
          const block = await take(total - first);
          requireFinite(key, first, block);
          yield { ...block, first, total };
          first += block.rows;
          setting.onProgress?.({
            task: 'Forward pass',
            fraction: (done + (frames * first) / (total || 1)) / Math.max(1, set.frames),
          });
        } while (first < total);
      }
      for (const utterance of set.utterances()) {
        const { key, frames, period, place } = utterance;
        await visit(key, blocksOf(utterance), {
          place,
          frames: rowsAt(stride, frames),
          period: period * (stride < Infinity ? stride : frames),
        });
        done += frames;
      }
    } finally {
      session.dispose();
    }
  });
}

async function* allBatches(engine: Engine, fills: AsyncIterable<Fill>): AsyncGenerator<Matrix, void> {
  for await (const fill of fills) yield* outputsOf(engine, fill);
}

/** Gives a function that takes the next rows of the batches: `most`, or as many as make a block. */
async function rowsFrom(batches: AsyncIterator<Matrix, void>): Promise<(most: number) => Promise<Matrix>> {
  let batch = (await batches.next()).value ?? zeros(0, 0);
  let taken = 0;
  return async (most) => {
    while (most > 0 && taken === batch.rows) [batch, taken] = [(await batches.next()).value!, 0];
    const rows = Math.min(most, batch.rows - taken, Math.ceil(BLOCK_VALUES / batch.cols));
    taken += rows;
    return rowsOf(batch, taken - rows, rows);
  };
}

function requireFinite(key: string, first: number, { cols, data }: Matrix): void {
  const at = firstNotFinite(data);
  if (at < 0) return;
  throw new UserError(
    `The model gives ${data[at]} for frame ${first + Math.floor(at / cols)} of "${key}". ` +
      'Check that these are the features it was trained on, and that its training did not diverge.',
  );
}
