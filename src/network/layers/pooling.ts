import { z } from 'zod';
import type { Tensor } from '../../backends/ops.ts';
import { pointwise } from '../../backends/pointwise.ts';
import type { Taps } from '../../backends/time-ops.ts';
import { defineLayer, LayerFault, rateName } from '../definition.ts';
import { addUp, splitByMaximum } from '../patterns.ts';

/** Added to a variance, whose root has no derivative at 0. */
export const POOLING_EPSILON = 1e-5;

export const pooling = defineLayer({
  title: 'Pooling',
  group: 'time',
  help: 'One row for the whole utterance, or for each run of rows. Pool the labels too, by their mean, to train on it.',
  options: z.strictObject({
    statistic: z.enum(['mean', 'max', 'mean-deviation']).default('mean').meta({
      title: 'Statistic',
      description: 'Of each column. The mean and the standard deviation go side by side.',
    }),
    window: z
      .union([z.int().min(1).max(1000), z.literal('utterance')])
      .default('utterance')
      .meta({
        title: 'Window',
        description: 'The rows that become one, or "utterance" for all.',
      }),
  }),
  ports: () => ['input'],
  width: ({ options, inputWidths: [width] }) => (options.statistic === 'mean-deviation' ? 2 * width : width),
  span({ window }, stride) {
    if (window === 'utterance') return { stride: Infinity, left: Infinity, right: Infinity };
    return { stride: stride * window, left: 0, right: stride * (window - 1) };
  },
  lower({ ops, options: { statistic, window }, inputs: [x] }) {
    const fine = ops.strideOf(x);
    const coarse = window === 'utterance' ? Infinity : fine * window;
    if (statistic === 'max') {
      const top = ops.pool(x, coarse, 'max');
      // Rows that tie share the gradient.
      const passDown = (gradient: Tensor): Tensor => {
        const isTop = ops.map(ops.spread(top, fine), pointwise.equals(x));
        const share = ops.map(gradient, pointwise.divide(ops.pool(isTop, coarse, 'sum')));
        return ops.map(ops.spread(share, fine), pointwise.multiply(isTop));
      };
      return { output: top, backward: (gradient) => [[x, () => passDown(gradient)]] };
    }

    const mean = ops.pool(x, coarse, 'mean');
    if (statistic === 'mean')
      return { output: mean, backward: (gradient) => [[x, () => ops.spread(gradient, fine, true)]] };

    const centred = ops.map(ops.spread(mean, fine), pointwise.scale(-1), pointwise.add(x));
    const variance = ops.pool(ops.map(centred, pointwise.multiply(centred)), coarse, 'mean');
    const deviation = ops.map(variance, pointwise.root(POOLING_EPSILON));
    const passDown = (gradient: Tensor): Tensor => {
      const byMean = ops.spread(ops.columns(gradient, 0, x.cols), fine, true);
      const ratio = ops.map(ops.columns(gradient, x.cols, x.cols), pointwise.divide(deviation));
      return ops.map(ops.spread(ratio, fine, true), pointwise.multiply(centred), pointwise.add(byMean));
    };
    return { output: ops.concat(mean, deviation), backward: (gradient) => [[x, () => passDown(gradient)]] };
  },
});

export const slidingMax = defineLayer({
  title: 'Sliding maximum',
  group: 'time',
  help: 'Each column’s greatest value over the neighbouring rows: whether something was heard there, whenever it was.',
  options: z.strictObject({
    reach: z
      .int()
      .min(1)
      .max(512)
      .default(8)
      .meta({ title: 'Reach', description: 'The rows on either side.' }),
  }),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  span: ({ reach }, stride) => ({ stride, left: reach * stride, right: reach * stride }),
  lower({ ops, options: { reach }, inputs: [x] }) {
    let top = x;
    const rounds = doublings(reach).map((pair) => {
      const [earlier, later] = pair.map((taps) => ops.unfold(top, taps));
      top = ops.map(earlier, pointwise.max(later));
      return { pair, earlier, top };
    });
    const passDown = (gradient: Tensor): Tensor =>
      rounds.reduceRight((above, round) => {
        const shares = splitByMaximum(ops, above, round.top, round.earlier);
        return addUp(
          ops,
          shares.map((share, side) => ops.fold(share, round.pair[side])),
        );
      }, gradient);
    return { output: top, backward: (gradient) => [[x, () => passDown(gradient)]] };
  },
});

/** Pairs of shifts. The maximum over each pair in turn about doubles the rows that are covered, up to `reach` on either side. */
function doublings(reach: number): Taps[][] {
  const shifted = (offsets: number[]): Taps[] =>
    offsets.map((offset) => ({ offsets: [offset], stride: 1, edges: 'repeat' }));
  const rounds = [shifted([-1, 0]), shifted([0, 1])];
  for (let covered = 1, shift = 1; covered < reach; covered += shift)
    rounds.push(shifted([-(shift = Math.min(covered, reach - covered)), shift]));
  return rounds;
}

export const upsample = defineLayer({
  title: 'Upsampling',
  group: 'time',
  help: 'Repeats each row, to undo a stride or pooling.',
  options: z.strictObject({
    stride: z.int().min(1).max(4096).default(1).meta({
      title: 'Stride',
      description: 'The frames from one row of the output to the next. 1 is the rate of the features.',
    }),
  }),
  ports: () => ['input'],
  width: ({ inputWidths: [width] }) => width,
  takesPooled: true,
  span({ stride }, from) {
    if (from === Infinity || from % stride === 0) return { stride, left: from - stride, right: 0 };
    throw new LayerFault(
      `port 1 has ${rateName(from)}, which cannot be repeated to give ${rateName(stride)}.`,
    );
  },
  lower: ({ ops, options: { stride }, inputs: [x] }) => ({
    output: ops.spread(x, stride),
    backward: (gradient) => [[x, () => ops.pool(gradient, ops.strideOf(x), 'sum')]],
  }),
});
