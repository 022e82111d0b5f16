import { z } from 'zod';
import { defineLayer } from '../definition.ts';

export const labels = defineLayer({
  title: 'Labels',
  group: 'input',
  help: "The frame's targets: a weight for each class.",
  options: z.strictObject({}),
  ports: () => [],
  width: ({ data }) => data.classes,
  lower: ({ ops, data }) => ({ output: ops.targets(data.classes) }),
});
