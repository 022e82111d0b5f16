import { z } from 'zod';
import { stage } from '../../backends/stages.ts';
import { scaled } from '../blocks.ts';
import { commonWidth, CRITERION_OPTIONS, defineLayer } from '../definition.ts';

export const mse = defineLayer({
  title: 'MSE',
  group: 'criterion',
  help: 'loss = Σ (x − t)² / D over the D columns. No error goes to the targets t.',
  options: z.strictObject(CRITERION_OPTIONS),
  ports: () => ['values', 'targets'],
  width({ inputWidths }) {
    commonWidth(inputWidths);
    return 0;
  },
  lower({ ops, options: { weight }, inputs: [x, targets] }) {
    const difference = ops.map(x, stage.add(targets, -1));
    ops.recordLoss(scaled(ops, ops.rowSum(ops.map(difference, stage.multiply(difference))), 1 / x.cols));
    return { backward: () => [[x, () => scaled(ops, difference, (2 * weight) / x.cols)]] };
  },
});
