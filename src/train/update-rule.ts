import { z } from 'zod';
import type { Knobs } from '../backends/ops.ts';

export const updateSchema = z.strictObject({
  learningRate: z.number().min(0).default(4).meta({
    title: 'Learning rate',
    description: "NERV's lrate: the step is this times (1 − momentum) / batch size.",
  }),
  momentum: z.number().min(0).lt(1).default(0.9).meta({
    title: 'Momentum',
    description: 'The share of the last step that is kept. It starts afresh each epoch.',
  }),
  weightDecay: z.number().min(0).default(1e-6).meta({
    title: 'Weight decay',
    description: "NERV's wcost: each step shrinks the weights by this times the learning rate.",
  }),
});
export type Update = z.infer<typeof updateSchema>;

export type Coefficients = Omit<Knobs, 'rows' | 'cursor'>;

/** NERV's rule. A part batch is divided by the full batch size too, so that no frame counts for more. */
export function coefficientsOf(
  { learningRate, momentum, weightDecay }: Update,
  batchSize: number,
): Coefficients {
  return { momentum, step: (learningRate * (1 - momentum)) / batchSize, decay: learningRate * weightDecay };
}
