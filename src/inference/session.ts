import type { Matrix } from '../base/matrix.ts';
import type { Fill } from '../data/types.ts';
import type { Engine } from '../engine/engine.ts';
import { awaitedLater, EVALUATION, stepsOf } from '../engine/steps.ts';

/** A network's output for a batch, which starts at example `first` of its fill. */
export interface Batch extends Matrix {
  readonly first: number;
}

/** Evaluates a fill. A batch is given only once the next is under way, so that a GPU has work in hand. */
export async function* batchesOf(engine: Engine, fill: Fill): AsyncGenerator<Batch, void> {
  engine.setFill(fill);
  let earlier: Promise<Batch> | undefined;
  for (const step of stepsOf(0, fill.count, Infinity, engine.batchSize, EVALUATION)) {
    await engine.run('evaluate', [step]);
    const present = awaitedLater(
      engine.output(step.frames).then((output) => ({ ...output, first: step.cursor })),
    );
    if (earlier) yield await earlier;
    earlier = present;
  }
  if (earlier) yield await earlier;
}
