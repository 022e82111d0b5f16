import { z } from 'zod';
import { CRITERION_OPTIONS, defineLayer } from '../definition.ts';
import { scaled } from '../patterns.ts';
import { checkScores } from './softmax-ce.ts';

export const ctc = defineLayer({
  title: 'CTC',
  group: 'criterion',
  help: 'loss = −ln P(transcript), summed over every way to spell it along the scores. Class 0 is the blank.',
  options: z.strictObject(CRITERION_OPTIONS),
  criterion: { targets: 'tokens', softmax: true, metrics: ['loss', 'tokenErrors'], wholeUtterances: true },
  ports: () => ['scores'],
  width: ({ inputWidths: [scores], data }) => checkScores(scores, data.classes),
  span: (_, stride) => ({ stride, left: 0, right: 0 }),
  lower({ ops, options: { weight }, inputs: [scores] }) {
    const gradient = ops.ctc(ops.softmax(scores));
    return { backward: () => [[scores, () => scaled(ops, gradient, weight)]] };
  },
});
