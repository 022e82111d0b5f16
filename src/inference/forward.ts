// The forward pass: a model applied to features that have no labels.
import type { Backend } from '../backends/backend.ts';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { firstNotFinite, type Matrix, zeros } from '../base/matrix.ts';
import { withSetFiles } from '../data/dataset.ts';
import type { FeatureVisitor } from '../data/feature-stream.ts';
import type { Setting } from '../data/set-files.ts';
import type { Fill } from '../data/types.ts';
import { UnlabelledSet, type Utterance } from '../data/unlabelled.ts';
import { features } from '../network/layers/features.ts';
import { modelFor } from './output.ts';
import { rowsAt, type Engine } from '../engine/engine.ts';
import type { Network } from '../network/analyse.ts';
import type { Model } from './model.ts';
import { outputsOf, Session } from './session.ts';

/**
 * Visits each utterance of the setting's test set, in order, with its `output`: `posterior`, `loglike`, `scores`
 * or a layer's id. It holds one fill of features and the results of one utterance.
 */
export async function forward(
  model: Model,
  output: string,
  setting: Setting,
  host: FileHost,
  backend: Backend,
  visit: FeatureVisitor,
): Promise<void> {
  const session = new Session(modelFor(model, output), backend);
  const { network, reading, batchSize, stride } = session;
  const unlabelled = { ...setting, frontEnd: { ...setting.frontEnd, labelFrom: undefined } };
  await withSetFiles('test', unlabelled, host, async (files) => {
    const set = await UnlabelledSet.open(files, widthsRead(network, model), reading, batchSize);
    try {
      const engine = await session.engineFor(set.capacity);
      let done = 0;
      for await (const [{ key, frames, period }, result] of byUtterance(
        set.utterances(),
        allBatches(engine, set.fills()),
        stride,
      )) {
        setting.signal?.throwIfAborted();
        requireFinite(key, result);
        await visit(key, result, { period: period * (stride < Infinity ? stride : frames) });
        setting.onProgress?.({
          task: 'Forward pass',
          fraction: (done += frames) / Math.max(1, set.frames),
        });
      }
    } finally {
      session.dispose();
    }
  });
}

/** A stream that only a criterion reads need not be given. */
function widthsRead(network: Network, { streams }: Model): Record<string, number> {
  const read = network.flatMap(({ layer }) =>
    layer.type === 'features' ? features.options.parse(layer.options).stream : [],
  );
  return Object.fromEntries(
    streams.filter(({ name }) => read.includes(name)).map(({ name, width }) => [name, width]),
  );
}

async function* allBatches(engine: Engine, fills: AsyncIterable<Fill>): AsyncGenerator<Matrix, void> {
  for await (const fill of fills) yield* outputsOf(engine, fill);
}

/** Cuts and joins batches of rows into utterances. Each result lasts until the next is asked for. */
async function* byUtterance(
  utterances: Iterable<Utterance>,
  batches: AsyncIterator<Matrix, void>,
  stride: number,
): AsyncGenerator<[Utterance, Matrix], void> {
  const next = async (): Promise<Matrix> => (await batches.next()).value ?? zeros(0, 0);
  const { cols, data } = await next();
  let rest = data;
  let room = new Float32Array(0);
  for (const utterance of utterances) {
    const rows = rowsAt(stride, utterance.frames);
    const length = rows * cols;
    if (length > room.length) room = new Float32Array(length);
    const result = { rows, cols, data: room.subarray(0, length) };
    for (let filled = 0; filled < result.data.length;) {
      if (rest.length === 0) rest = (await next()).data;
      const part = rest.subarray(0, result.data.length - filled);
      result.data.set(part, filled);
      filled += part.length;
      rest = rest.subarray(part.length);
    }
    yield [utterance, result];
  }
}

function requireFinite(key: string, { cols, data }: Matrix): void {
  const at = firstNotFinite(data);
  if (at < 0) return;
  throw new UserError(
    `The model gives ${data[at]} for frame ${Math.floor(at / cols)} of "${key}". ` +
      'Check that these are the features it was trained on, and that its training did not diverge.',
  );
}
