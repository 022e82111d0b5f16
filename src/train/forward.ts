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
import { Engine } from './engine.ts';
import { type Model, shapeOf } from './model.ts';
import { modelFor } from './output.ts';
import { awaitedLater, EVALUATION, stepsOf } from './pass.ts';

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
        batchesOf(engine, set.fills()),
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

/** A batch is given only once the next is under way, so that a GPU has work in hand. */
async function* batchesOf(engine: Engine, fills: AsyncIterable<Fill>): AsyncGenerator<Matrix, void> {
  let earlier: Promise<Matrix> | undefined;
  for await (const fill of fills) {
    engine.setFill(fill);
    for (const step of stepsOf(0, fill.count, Infinity, engine.batchSize, EVALUATION)) {
      await engine.run('evaluate', [step]);
      const present = awaitedLater(engine.output(step.frames));
      if (earlier) yield await earlier;
      earlier = present;
    }
  }
  if (earlier) yield await earlier;
}

/** Cuts and joins batches of rows into utterances. */
async function* byUtterance(
  utterances: Iterable<Utterance>,
  batches: AsyncIterator<Matrix, void>,
): AsyncGenerator<[Utterance, Matrix], void> {
  const next = async (): Promise<Matrix> => (await batches.next()).value ?? zeros(0, 0);
  const { cols, data } = await next();
  let rest = data;
  for (const utterance of utterances) {
    const result = zeros(utterance.frames, cols);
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
