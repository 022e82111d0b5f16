import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import { commonWidth, CRITERION_OPTIONS, defineLayer } from '../definition.ts';
import { scaled } from '../patterns.ts';

export const mse = defineLayer({
  title: 'MSE',
  group: 'criterion',
  help: 'loss = Σ (x − t)² / D over the D columns. No gradient goes to the targets t.',
  options: z.strictObject(CRITERION_OPTIONS),
  criterion: { targets: 'values', softmax: false, metrics: ['loss'] },
  ports: () => ['values', 'targets'],
  width({ inputWidths }) {
    commonWidth(inputWidths);
    return 0;
  },
  lower({ ops, options: { weight }, inputs: [x, targets] }) {
    const counted = (cols: number): Tensor => ops.counted(ops.strideOf(x), cols);
    const unmasked = ops.map(x, pointwise.add(targets, -1));
    const difference = ops.map(counted(x.cols), pointwise.multiply(unmasked));
    const loss = scaled(ops, ops.rowSum(ops.map(difference, pointwise.multiply(difference))), 1 / x.cols);
    ops.recordLoss(ops.concat(loss, counted(1)));
    return { backward: () => [[x, () => scaled(ops, difference, (2 * weight) / x.cols)]] };
  },
});
