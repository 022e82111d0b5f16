import { z } from 'zod';
import { defineLayer } from '../definition.ts';

export const output = defineLayer({
  title: 'Output',
  group: 'output',
  help: 'Marks what the model gives when it is applied. Without one, that is the posteriors of its Softmax CE.',
  options: z.strictObject({}),
  ports: () => ['input'],
  width: () => 0,
  lower: () => ({ backward: () => [] }),
});
