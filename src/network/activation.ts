import { z } from 'zod';
import type { Tensor } from '../backends/ops.ts';
import type { Stage } from '../backends/stages.ts';
import type { ActivationHints, LayerDefinition } from './definition.ts';

interface Activation {
  readonly title: string;
  readonly help: string;
  readonly hints?: ActivationHints;
  apply(): Stage;
  /** Multiplies an error by the slope, given the function's output and input. */
  slope(y: Tensor, x: Tensor): Stage;
}

/** A layer that is one function of each value. */
export function defineActivation({ title, help, hints, apply, slope }: Activation): LayerDefinition {
  return {
    title,
    group: 'activation',
    help,
    options: z.strictObject({}),
    activation: hints,
    ports: () => ['input'],
    width: ({ inputWidths: [width] }) => width,
    lower({ ops, inputs: [x] }) {
      const y = ops.map(x, apply());
      return { output: y, backward: (error) => [[x, () => ops.map(error, slope(y, x))]] };
    },
  };
}
