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
import { contextOf, type Network, resolveNetwork } from '../network/analyse.ts';
import { features } from '../network/layers/features.ts';
import { batchesOf } from './session.ts';
import { Engine } from '../engine/engine.ts';
import { type Model, shapeOf } from './model.ts';
import { modelFor } from './output.ts';

const BATCH_SIZE = 512;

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
  const { graph, parameters } = modelFor(model, output);
  const network = resolveNetwork(graph, shapeOf(model));
  const unlabelled = { ...setting, frontEnd: { ...setting.frontEnd, labelFrom: undefined } };
  await withSetFiles('test', unlabelled, host, async (files) => {
    const set = await UnlabelledSet.open(files, widthsRead(network, model), contextOf(network));
    const batchSize = Math.min(BATCH_SIZE, set.capacity.examples);
    const engine = await Engine.load(backend, network, { ...set.capacity, batchSize });
    try {
      engine.setParameters(parameters);
      let done = 0;
      for await (const [{ key, period }, result] of byUtterance(
        set.utterances(),
        allBatches(engine, set.fills()),
      )) {
        setting.signal?.throwIfAborted();
        requireFinite(key, result);
        await visit(key, result, { period });
        setting.onProgress?.({
          task: 'Forward pass',
          fraction: (done += result.rows) / Math.max(1, set.frames),
        });
      }
    } finally {
      engine.dispose();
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
  for await (const fill of fills) yield* batchesOf(engine, fill);
}

/** Cuts and joins batches of rows into utterances. Each result lasts until the next is asked for. */
async function* byUtterance(
  utterances: Iterable<Utterance>,
  batches: AsyncIterator<Matrix, void>,
): AsyncGenerator<[Utterance, Matrix], void> {
  const next = async (): Promise<Matrix> => (await batches.next()).value ?? zeros(0, 0);
  const { cols, data } = await next();
  let rest = data;
  let room = new Float32Array(0);
  for (const utterance of utterances) {
    const length = utterance.frames * cols;
    if (length > room.length) room = new Float32Array(length);
    const result = { rows: utterance.frames, cols, data: room.subarray(0, length) };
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
