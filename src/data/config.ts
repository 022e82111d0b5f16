import { z } from 'zod';
import { importerSettings } from './importers/options.ts';
import { textSchema } from './text/options.ts';

export const SET_NAMES = ['train', 'cv', 'test'] as const;
export type SetName = (typeof SET_NAMES)[number];

export const MAIN_STREAM = 'main';

export const ROLES = [
  'features',
  'labels',
  'class-names',
  'lexicon',
  'language-model',
  'noise',
  'transition-model',
  'lattices',
  'class-counts',
  'weights',
  'cmvn',
  'utt2spk',
  'utt2uniq',
  'metadata',
  'segments',
  'reco2file-and-channel',
  'ignored',
] as const;
export type Role = (typeof ROLES)[number];

const dataFileSchema = z.strictObject({
  path: z.string().min(1),
  role: z.enum(ROLES),
  /** `all` is for files that serve every set, such as class names. */
  set: z.enum([...SET_NAMES, 'all']),
  /** The feature stream that the file belongs to. */
  stream: z.string().default(MAIN_STREAM),
  /** For a list whose paths end like files in several places: the folder that it means. */
  searchIn: z.string().optional(),
  /** The class of every file in a folder of features, whatever labels the other rows. */
  label: z.string().min(1).optional(),
  /** Why its role is `ignored`, unless that was the user's choice. */
  reason: z.string().optional(),
});
export type DataFile = z.infer<typeof dataFileSchema>;

const validationSchema = z.strictObject({
  splitBy: z.enum(['auto', 'speaker', 'utterance', 'none']).default('auto').meta({
    title: 'Split off validation data by',
    description:
      'Used when there is no cv set. Auto goes by speaker if there are three or more and they are not the classes.',
  }),
  share: z.number().gt(0).max(0.5).default(0.1).meta({
    title: 'Validation share',
    description: 'The part of the speakers or utterances that is split off.',
  }),
  seed: z.int().min(0).max(0xffff_ffff).default(1).meta({
    title: 'Split seed',
    description: 'Fixes which speakers or utterances are split off. The run’s seed has no part in it.',
  }),
  format1: z.boolean().default(false).meta({
    title: 'Split and check as format 1 did',
    description:
      'Keeps the very sets that an older project had. Its cv set may share speakers, and copies of utterances, with training.',
  }),
});
export type Validation = z.infer<typeof validationSchema>;

/** What a model remembers of it. */
export const splitSchema = validationSchema.omit({ format1: true });
export type SplitRule = z.infer<typeof splitSchema>;

const checkSchema = z.strictObject({
  lengthTolerance: z.int().min(0).max(1000).default(4).meta({
    title: 'Length tolerance',
    description: 'Features and labels that differ by at most this many frames are trimmed to the shorter.',
  }),
  maxSkipped: z.number().min(0).max(1).default(0.1).meta({
    title: 'Most data to skip',
    description: 'Stop if more than this share of a set cannot be used, or has no label.',
  }),
  wildValues: z.boolean().default(true).meta({
    title: 'Look for wild values',
    description: 'Skip utterances with a value far outside all the rest of its column.',
  }),
  labelTimes: z.boolean().default(true).meta({
    title: 'Check the labels’ times',
    description: 'Stop if timed labels end long before or after their audio does.',
  }),
  transitionIds: z.boolean().default(true).meta({
    title: 'Look for transition-ids',
    description: 'Stop if labels look like transition-ids and there is no transition model, or the reverse.',
  }),
});

export const MAX_KEEP_PROPORTION = 100;

/** Which frames become examples, and how much each counts. */
const selectionSchema = z.strictObject({
  useFrameSelection: z.boolean().default(true).meta({
    title: 'Select frames by weight',
    description: 'Leave out the frames whose weight is under the threshold.',
  }),
  weightThreshold: z.number().default(0).meta({
    title: 'Weight threshold',
    description: 'The least weight of a frame that is kept.',
  }),
  useFrameWeights: z.boolean().default(true).meta({
    title: 'Use frame weights',
    description: 'Scale each frame’s error by its weight.',
  }),
  keepProportion: z.number().gt(0).max(MAX_KEEP_PROPORTION).default(1).meta({
    title: 'Keep proportion',
    description: 'How often each training frame is used in an epoch, on average. Drawn afresh each epoch.',
  }),
});
export type Selection = z.infer<typeof selectionSchema>;

/** Where a project's examples come from. */
export const dataSchema = z.strictObject({
  files: z.array(dataFileSchema).default([]),
  transitionIdsAs: z.enum(['pdfs', 'phones']).default('pdfs').meta({
    title: 'Transition-ids become',
    description: 'The classes that a transition model turns alignments into.',
  }),
  validation: validationSchema.prefault({}).meta({ title: 'Validation' }),
  check: checkSchema.prefault({}).meta({ title: 'Check before training' }),
  selection: selectionSchema.prefault({}).meta({ title: 'Weighted examples' }),
});
export type DataConfig = z.infer<typeof dataSchema>;

/** With other features there is no old cv set to keep, so today's rule splits them. */
export function withDataFiles(data: DataConfig, files: DataFile[]): DataConfig {
  const old = new Set(data.files.map(({ path }) => path));
  const isNew = files.some(({ role, path }) => role === 'features' && !old.has(path));
  return { ...data, files, validation: { ...data.validation, format1: data.validation.format1 && !isNew } };
}

/** The training set, and the others that have features. Features that serve all sets are given to one by its labels. */
export function setsOf({ files }: DataConfig): SetName[] {
  const has = (set: DataFile['set'], role: Role): boolean =>
    files.some((file) => file.set === set && file.role === role);
  return SET_NAMES.filter(
    (set) => set === 'train' || has(set, 'features') || (has('all', 'features') && has(set, 'labels')),
  );
}

/** What turns files into frames before splicing. A model carries it, so that applying the model repeats it. */
export const frontEndSchema = z.strictObject({
  cmvn: z.enum(['none', 'mean', 'mean-variance']).default('none').meta({
    title: 'CMVN',
    description: 'Normalise the main stream with Kaldi statistics for each speaker or utterance, or for all.',
  }),
  sliding: z.enum(['mean', 'level']).optional().meta({
    title: 'Sliding normalisation',
    description:
      'Take from each frame of the main stream the mean of the seconds around it, or their loudest value. Features other than filterbanks that are made here always get the mean.',
  }),
  deltas: z.int().min(0).max(3).default(0).meta({
    title: 'Deltas',
    description: 'Orders of derivatives to append to the main stream after CMVN, as add-deltas does.',
  }),
  ...importerSettings,
  text: textSchema
    .optional()
    .meta({ title: 'Transcripts', description: 'With these settings, the labels are read as text.' }),
});
export type FrontEnd = z.infer<typeof frontEndSchema>;

/** How examples are ordered and grouped. */
export const batchingSchema = z.strictObject({
  batchSize: z.int().min(1).max(16_384).default(256).meta({
    title: 'Batch size',
    description:
      'Frames in one training step. A network that looks along time takes as many whole chunks as fit, or one.',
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
    description: 'Shuffle the frames, or the chunks, within the buffer.',
  }),
  dropLastBatch: z.boolean().default(false).meta({
    title: 'Drop the last part batch',
    description: 'Leave out the frames that do not fill a last training batch, as NERV and Kaldi do.',
  }),
  chunkLength: z.int().min(1).max(16_384).default(400).meta({
    title: 'Chunk length',
    description:
      'For a network that looks along time: a longer utterance is trained on in chunks of up to this many frames.',
  }),
  chunkMargin: z.int().min(0).max(4096).default(40).meta({
    title: 'Chunk margin',
    description:
      'The most frames on either side of a chunk that such a network sees without being trained on them.',
  }),
  bucketByLength: z.boolean().default(false).meta({
    title: 'Bucket by length',
    description:
      'Put chunks of like length in a step. That speeds a recurrence up, but makes batches less mixed.',
  }),
});
export type Batching = z.infer<typeof batchingSchema>;
