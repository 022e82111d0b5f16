import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import { CRITERION_OPTIONS, defineLayer, LayerFault } from '../definition.ts';
import { scaled } from '../patterns.ts';

/** The shape rule of a criterion that takes a score for each class. */
export function checkScores(scores: number, classes: number): number {
  if (scores >= classes) return 0;
  throw new LayerFault(
    `port 1 (scores) is ${scores} wide, but the labels go up to ${classes - 1}. ` +
      `Set the width of the layer before it to "classes", or to ${classes} or more.`,
  );
}

export const softmaxCe = defineLayer({
  title: 'Softmax CE',
  group: 'criterion',
  help: 'loss = −Σ t · ln softmax(x): the cross entropy of the scores x against the targets t.',
  options: z.strictObject({
    ...CRITERION_OPTIONS,
    smoothing: z.number().min(0).lt(1).default(0).meta({
      title: 'Label smoothing',
      description: 'In training, this share of each label is spread evenly over all classes.',
    }),
  }),
  criterion: { targets: 'classes', softmax: true, metrics: ['loss', 'accuracy'] },
  ports: () => ['scores', 'targets'],
  width: ({ inputWidths: [scores, classes] }) => checkScores(scores, classes),
  lower({ ops, options: { weight, smoothing }, inputs: [scores, labels], training }) {
    // A layer may have outputs for classes that this data lacks.
    let targets = ops.columns(labels, 0, scores.cols);
    if (training && smoothing > 0) {
      const even = scaled(ops, ops.rowSum(targets), smoothing / scores.cols);
      targets = ops.map(
        ops.select(even, Array<number>(scores.cols).fill(0)),
        pointwise.add(targets, 1 - smoothing),
      );
    }
    const gradient = ops.softmaxCe(scores, targets);
    return { backward: () => [[scores, () => scaled(ops, gradient, weight)]] };
  },
});
