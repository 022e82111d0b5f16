import { z } from 'zod';
import { defineLayer } from '../definition.ts';
import { LINEAR_OPTIONS, linearParameters, linearWidth, lowerLinear } from '../linear.ts';

export const affine = defineLayer({
  title: 'Affine',
  group: 'trained',
  help: 'y = xW + b',
  options: z.strictObject(LINEAR_OPTIONS),
  ports: () => ['input'],
  width: linearWidth,
  parameters: linearParameters,
  lower: lowerLinear,
});
