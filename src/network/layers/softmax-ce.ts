import { z } from 'zod';
import { defineLayer, LayerFault } from '../definition.ts';

export const softmaxCe = defineLayer({
  title: 'Softmax CE',
  group: 'criterion',
  help: 'loss = −Σ t · ln softmax(x): the cross entropy of the scores x against the targets t.',
  options: z.strictObject({}),
  ports: () => ['scores', 'targets'],
  width({ inputWidths: [scores, classes] }) {
    if (scores >= classes) return 0;
    throw new LayerFault(
      `its scores are ${scores} wide, but the labels go up to ${classes - 1}. ` +
        `Set the width of the layer before it to "classes", or to ${classes} or more.`,
    );
  },
  lower({ ops, inputs: [scores, targets] }) {
    // A layer may have outputs for classes that this data lacks.
    const error = ops.softmaxCe(scores, ops.columns(targets, 0, scores.cols));
    return { backward: () => [[scores, () => error]] };
  },
});
