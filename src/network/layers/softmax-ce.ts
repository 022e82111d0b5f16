import { z } from 'zod';
import { scaled } from '../patterns.ts';
import { CRITERION_OPTIONS, defineLayer, LayerFault } from '../definition.ts';

export const softmaxCe = defineLayer({
  title: 'Softmax CE',
  group: 'criterion',
  help: 'loss = −Σ t · ln softmax(x): the cross entropy of the scores x against the targets t.',
  options: z.strictObject(CRITERION_OPTIONS),
  ports: () => ['scores', 'targets'],
  width({ inputWidths: [scores, classes] }) {
    if (scores >= classes) return 0;
    throw new LayerFault(
      `port 1 (scores) is ${scores} wide, but the labels go up to ${classes - 1}. ` +
        `Set the width of the layer before it to "classes", or to ${classes} or more.`,
    );
  },
  lower({ ops, options: { weight }, inputs: [scores, targets] }) {
    // A layer may have outputs for classes that this data lacks.
    const gradient = ops.softmaxCe(scores, ops.columns(targets, 0, scores.cols));
    return { backward: () => [[scores, () => scaled(ops, gradient, weight)]] };
  },
});
