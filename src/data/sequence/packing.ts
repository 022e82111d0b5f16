// How examples are grouped into minibatches: the one rule of the combining tool and of training.
import { z } from 'zod';

/** Kaldi's defaults. A length is a number of rows, context included. */
export const PACKING = { maxLength: 512, hardMaxLength: 2048, batchSize: 250 };

/** An utterance is one step, and a step's activations must fit the device. This is 2.7 minutes of speech. */
export const MAX_STEP_FRAMES = 16_384;

export const combiningSchema = z.strictObject({
  maxLength: z.int().min(1).default(PACKING.maxLength).meta({
    title: 'Maximum length',
    description: 'Examples are combined up to this many rows, context included.',
  }),
  hardMaxLength: z.int().min(1).default(PACKING.hardMaxLength).meta({
    title: 'Hard maximum length',
    description: 'A longer example is discarded.',
  }),
  batchSize: z.int().min(1).default(PACKING.batchSize).meta({
    title: 'Examples at a time',
    description: 'How many successive examples may be combined with each other.',
  }),
});
export type Combining = z.infer<typeof combiningSchema>;

/**
 * First fit, in the order given: an item joins the earliest group of its own kind that has room for it. So one that
 * is longer than `maxLength` stays alone.
 */
export function packFirstFit<T>(
  items: Iterable<T>,
  maxLength: number,
  lengthOf: (item: T) => number,
  kindOf: (item: T) => string = () => '',
): T[][] {
  const groups: { members: T[]; length: number; kind: string }[] = [];
  for (const item of items) {
    const [length, kind] = [lengthOf(item), kindOf(item)];
    let home = groups.find((group) => group.length + length <= maxLength && group.kind === kind);
    if (!home) groups.push((home = { members: [], length: 0, kind }));
    home.members.push(item);
    home.length += length;
  }
  return groups.map(({ members }) => members);
}
