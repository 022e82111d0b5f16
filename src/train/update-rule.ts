import { z } from 'zod';
import { NO_UPDATE, type Coefficients } from '../backends/ops.ts';
import { pointwise } from '../backends/pointwise.ts';
import type { Optimiser } from '../network/lower.ts';

export const updateSchema = z.strictObject({
  rule: z.enum(['adamw', 'nerv', 'kaldi', 'tnet']).default('nerv').meta({
    title: 'Update rule',
    description:
      "AdamW, or a toolkit's SGD. Usual rates: AdamW 0.002, NERV 0.8 to 8, Kaldi and TNet 0.008 or less.",
  }),
  learningRate: z.number().min(0).default(4).meta({
    title: 'Learning rate',
    description: "In the rule's own terms. Under the cosine schedule, its peak.",
  }),
  momentum: z
    .number()
    .min(0)
    .lt(1)
    .default(0.9)
    .meta({
      title: 'Momentum',
      description: "The share of the last step that is kept; AdamW's β₁.",
      when: { rule: ['adamw', 'nerv', 'kaldi'] },
    }),
  weightDecay: z.number().min(0).default(1e-6).meta({
    title: 'Weight decay',
    description:
      'Each step shrinks the weights by this times the rate; for Kaldi and TNet, times the frames too.',
  }),
  beta2: z
    .number()
    .min(0)
    .lt(1)
    .default(0.999)
    .meta({
      title: 'β₂',
      description: 'The share of the mean squared gradient that is kept at each step.',
      when: { rule: ['adamw'] },
    }),
  clipNorm: z.number().min(0).default(0).meta({
    title: 'Clip gradients at',
    description: "The greatest norm of a batch's mean gradient, over all parameters. 0 is no limit.",
  }),
});
export type Update = z.infer<typeof updateSchema>;

/** Added to the root mean square of a batch's mean gradient. */
const ADAM_EPSILON = 1e-8;

export interface StepFacts {
  readonly rate: number;
  readonly batchSize: number;
  /** In this step: fewer than `batchSize` in a last part batch. */
  readonly frames: number;
  /** Steps since the optimiser's state was cleared, this one included. */
  readonly age: number;
}

/** Gradients are sums over the batch. Where a rule wants a mean it divides by the full size, even in a part batch. */
const RULES: Record<Update['rule'], (update: Update, facts: StepFacts) => Partial<Coefficients>> = {
  nerv: ({ momentum, weightDecay }, { rate, batchSize }) => ({
    momentum,
    step: (rate * (1 - momentum)) / batchSize,
    decayAfter: rate * weightDecay,
  }),
  kaldi: ({ momentum, weightDecay }, { rate, frames }) => ({
    momentum,
    step: rate,
    decayBefore: rate * weightDecay * frames,
  }),
  tnet: ({ weightDecay }, { rate, frames }) => ({ step: rate, decayAfter: rate * weightDecay * frames }),
  adamw({ momentum, beta2, weightDecay }, { rate, batchSize, age }) {
    // Both running means start at zero. The corrections for that are folded into the step and epsilon.
    const correction = Math.sqrt(1 - beta2 ** age);
    return {
      momentum,
      beta2,
      step: (rate * correction) / (1 - momentum ** age),
      epsilon: ADAM_EPSILON * batchSize * correction,
      decayBefore: rate * weightDecay,
    };
  },
};

export function coefficientsOf(update: Update, facts: StepFacts): Coefficients {
  return { ...NO_UPDATE, ...RULES[update.rule](update, facts) };
}

/** The toolkits run a program for each epoch, so their momentum starts afresh. */
export function restartsEachEpoch({ rule }: Update): boolean {
  return rule !== 'adamw';
}

export function optimiserOf({ rule, clipNorm }: Update, batchSize: number): Optimiser {
  return {
    clipNorm: clipNorm > 0 ? clipNorm * batchSize : undefined,
    updateFor({ role, rate, blocks }, state) {
      const decay = role === 'weights' && !(rule === 'tnet' && blocks) ? rate : 0;
      // Adam's step does not depend on the gradient's size, so the mean over blocks needs no division.
      return rule === 'adamw'
        ? pointwise.adam(state('mean'), state('square'), rate, decay)
        : pointwise.sgd(state('velocity'), rate / (blocks ?? 1), decay);
    },
  };
}
