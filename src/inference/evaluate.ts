import type { Backend } from '../backends/backend.ts';
import { UserError } from '../base/errors.ts';
import { batchingSchema } from '../data/config.ts';
import type { Corpus, Fill } from '../data/types.ts';
import type { Output } from '../engine/engine.ts';
import { IN_ORDER } from '../engine/reading.ts';
import { Totals } from '../engine/totals.ts';
import { type Model, scoresNotFinite } from './model.ts';
import { scoresOf, Session } from './session.ts';
import { UtteranceVerdicts } from './utterance-verdicts.ts';

export interface Evaluation {
  readonly utterances: number;
  readonly frames: number;
  /** Per frame. */
  readonly crossEntropy: number;
  readonly frameAccuracy: number;
  /** The share of utterances whose commonest label has the highest sum of log posteriors. */
  readonly utteranceAccuracy: number;
}

/** Scores every frame of a labelled set. */
export async function evaluate(model: Model, corpus: Corpus, backend: Backend): Promise<Evaluation> {
  const verdicts = new UtteranceVerdicts();
  const totals = await scoreFrames(model, corpus, backend, (...batch) => verdicts.add(...batch));
  const { frames, crossEntropy, accuracy: frameAccuracy } = totals;
  const { utterances, right } = verdicts.close();
  return { utterances, frames, crossEntropy, frameAccuracy, utteranceAccuracy: right / utterances };
}

/** Visits the scores of every example in order, a batch at a time. */
export async function scoreFrames(
  model: Model,
  corpus: Corpus,
  backend: Backend,
  visit: (fill: Fill, scores: Output) => void,
): Promise<Totals> {
  const session = new Session(model, backend);
  if (!session.network.some(({ definition }) => definition.criterion?.metrics.includes('accuracy'))) {
    throw new UserError('The model has no Softmax CE to score labels with. Apply it with "forward".');
  }
  const batching = batchingSchema.parse({ ...IN_ORDER, batchSize: session.batchSize });
  const buffer = corpus.buffer({ ...batching, ...session.reading, seed: 0 });
  const totals = new Totals();
  try {
    const engine = await session.engineFor(buffer.capacity);
    for await (const fill of buffer.fills(0)) {
      for await (const scores of scoresOf(engine, fill)) visit(fill, scores);
      totals.add(await engine.results(engine.batchesOf(fill)));
    }
  } finally {
    session.dispose();
  }
  if (!totals.finite) throw scoresNotFinite();
  return totals;
}
