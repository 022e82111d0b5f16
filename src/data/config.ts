import { z } from 'zod';

export const SET_NAMES = ['train', 'cv', 'test'] as const;
export type SetName = (typeof SET_NAMES)[number];

export const MAIN_STREAM = 'main';

const dataFileSchema = z.strictObject({
  path: z.string().min(1),
  role: z.enum(['features', 'labels', 'class-names', 'ignored']),
  /** `all` is for files that serve every set, such as class names. */
  set: z.enum([...SET_NAMES, 'all']),
  /** The feature stream that the file belongs to. */
  stream: z.string().default(MAIN_STREAM),
});
export type DataFile = z.infer<typeof dataFileSchema>;

/** Where a project's examples come from. */
export const dataSchema = z.strictObject({
  files: z.array(dataFileSchema).default([]),
});
export type DataConfig = z.infer<typeof dataSchema>;

/** What turns files into frames before splicing. A model carries it, so that applying the model repeats it. */
export const frontEndSchema = z.strictObject({});
export type FrontEnd = z.infer<typeof frontEndSchema>;

/** How examples are ordered and grouped. */
export const batchingSchema = z.strictObject({
  batchSize: z.int().min(1).max(16_384).default(256).meta({
    title: 'Batch size',
    description: 'Frames in one training step.',
  }),
  bufferSize: z.int().min(1).max(4_194_304).default(81_920).meta({
    title: 'Buffer size',
    description: 'Frames shuffled together. Rounded down to whole batches, and at least one.',
  }),
  shuffleUtterances: z.boolean().default(true).meta({
    title: 'Shuffle utterances',
    description: 'Read the corpus in a new order each epoch.',
  }),
  shuffleFrames: z.boolean().default(true).meta({
    title: 'Shuffle frames',
    description: 'Shuffle the frames within the buffer.',
  }),
  dropLastBatch: z.boolean().default(false).meta({
    title: 'Drop the last part batch',
    description: 'Leave out the frames that do not fill a last training batch, as NERV and Kaldi do.',
  }),
});
export type Batching = z.infer<typeof batchingSchema>;
