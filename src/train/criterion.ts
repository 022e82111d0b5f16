import { z } from 'zod';
import { MAX_STEP_FRAMES, PACKING } from '../data/sequence/packing.ts';

/** What the rest of the product needs to know of a criterion. */
export interface CriterionTraits {
  readonly name: string;
  /** Whether it reads lattices and transition-ids. Its steps are then whole utterances, and partly the host's work. */
  readonly lattices: boolean;
  /** Whether its epochs are compared by an objective of its own, in place of the graph's loss. */
  readonly objective: boolean;
  /** Whether it only refines weights that have been trained. */
  readonly fineTunes: boolean;
}

const ON_LATTICES = { lattices: true, objective: true, fineTunes: true };
const CRITERIA = {
  ce: { name: 'Cross entropy', lattices: false, objective: false, fineTunes: false },
  mmi: { name: 'MMI', ...ON_LATTICES },
  bmmi: { name: 'Boosted MMI', ...ON_LATTICES },
  smbr: { name: 'sMBR', ...ON_LATTICES },
  mpe: { name: 'MPE', ...ON_LATTICES },
} satisfies Record<string, CriterionTraits>;
export type CriterionKind = keyof typeof CRITERIA;
export const CRITERION_KINDS = Object.keys(CRITERIA) as CriterionKind[];

const only = (...kind: CriterionKind[]): object => ({ when: { kind } });
const withLattices = only(...CRITERION_KINDS.filter((kind) => CRITERIA[kind].lattices));

export const criterionSchema = z.strictObject({
  kind: z.enum(CRITERION_KINDS).default('ce').meta({
    title: 'Criterion',
    description:
      'Cross entropy on frames; or MMI, boosted MMI, sMBR or MPE on lattices, to fine-tune a trained model.',
  }),
  acousticScale: z
    .number()
    .gt(0)
    .max(100)
    .default(0.1)
    .meta({
      title: 'Acoustic scale',
      description: 'Multiplies the log-likelihoods, against the graph costs of a lattice.',
      ...withLattices,
    }),
  boost: z
    .number()
    .min(0)
    .max(100)
    .default(0.1)
    .meta({
      title: 'Boost',
      description: 'Added to the score of a path for each frame of a wrong phone that is not silence.',
      ...only('bmmi'),
    }),
  dropFrames: z
    .boolean()
    .default(true)
    .meta({
      title: 'Drop frames',
      description: 'Learn nothing from a frame whose reference pdf is missing from the lattice.',
      ...only('mmi', 'bmmi'),
    }),
  silencePhones: z
    .array(z.int().min(1))
    .max(10_000)
    .default([])
    .meta({
      title: 'Silence phones',
      description:
        'Their numbers, as in silence.csl. Their frames are not boosted, and never count as correct.',
      ...only('bmmi', 'smbr', 'mpe'),
    }),
  oneSilenceClass: z
    .boolean()
    .default(false)
    .meta({
      title: 'One silence class',
      description: 'Count any silence as correct where the reference has silence.',
      ...only('smbr', 'mpe'),
    }),
  smoothing: z
    .number()
    .min(0)
    .max(100)
    .default(0)
    .meta({
      title: 'Cross-entropy smoothing',
      description: "The cross entropy's gradient is added, times this. 0.1 is usual where it is used.",
      ...withLattices,
    }),
  maxLength: z
    .int()
    .min(1)
    .max(MAX_STEP_FRAMES)
    .default(PACKING.maxLength)
    .meta({
      title: 'Rows in a step',
      description: 'Whole utterances are packed up to this length, context included. 1 gives a step to each.',
      ...withLattices,
    }),
});
export type Criterion = z.infer<typeof criterionSchema>;

export function describeCriterion({ kind }: Pick<Criterion, 'kind'>): CriterionTraits {
  return CRITERIA[kind];
}
