import { z } from 'zod';
import { pointwise } from '../../backends/pointwise.ts';
import { scaled } from '../patterns.ts';
import { commonWidth, CRITERION_OPTIONS, defineLayer } from '../definition.ts';

export const mse = defineLayer({
  title: 'MSE',
  group: 'criterion',
  help: 'loss = Σ (x − t)² / D over the D columns. No gradient goes to the targets t.',
  options: z.strictObject(CRITERION_OPTIONS),
  ports: () => ['values', 'targets'],
  width({ inputWidths }) {
    commonWidth(inputWidths);
    return 0;
  },
  lower({ ops, options: { weight }, inputs: [x, targets] }) {
    const difference = ops.map(x, pointwise.add(targets, -1));
    ops.recordLoss(scaled(ops, ops.rowSum(ops.map(difference, pointwise.multiply(difference))), 1 / x.cols));
    return { backward: () => [[x, () => scaled(ops, difference, (2 * weight) / x.cols)]] };
  },
});
