// The settings that the importers add to the front end.
import { z } from 'zod';
import { MAX_WINDOW } from '../../formats/htk/config.ts';
import { parseKind } from '../../formats/htk/kind.ts';
import { audioSchema } from '../audio/options.ts';

export const PATH_RULE = /^(folder(:[1-9])?|name(:-?[1-9]\d?)?)$/;
export const OWN_RATE = 'own';
export const NO_SPEAKERS = 'none';
export const COLUMN_USES = [
  'feature',
  'label',
  'key',
  'speaker',
  'start',
  'end',
  'duration',
  'tier',
  'unused',
] as const;
export type ColumnUse = (typeof COLUMN_USES)[number];
export const LETTER_CASE = ['ignore', 'keep'] as const;
export const TABLE_ROWS = ['frames', 'examples'] as const;

/** These say how a corpus is laid out. The others say how features are made, and a model's weights depend on them. */
export const READING_SETTINGS = [
  'labelFrom',
  'speakerFrom',
  'letterCase',
  'tableRows',
  'gapLabel',
  'tier',
  'framePeriod',
  'labelRate',
  'columns',
] as const;

const RULES = 'folder, folder:2, name, name:1, name:2 … or name:-1';

const windowOf = (title: string): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(MAX_WINDOW).default(2).meta({ title, description: 'Frames on each side.' });

export const htkSchema = z.strictObject({
  targetKind: z
    .string()
    .refine((name) => parseKind(name) !== undefined, 'Give an HTK kind, such as PLP_0_D_A.')
    .optional()
    .meta({
      title: 'Target kind',
      description: 'Such as PLP_0_D_A. Left empty: the kind of the first file.',
    }),
  deltaWindow: windowOf('Delta window'),
  accWindow: windowOf('Acceleration window'),
  thirdWindow: windowOf('Third derivative window'),
});
export type HtkOptions = z.infer<typeof htkSchema>;

export const importerSettings = {
  audio: audioSchema.optional().meta({ title: 'Recordings' }),
  htk: htkSchema.optional().meta({ title: 'HTK features' }),
  htkByStream: z.record(z.string(), htkSchema).optional().meta({
    title: 'HTK features by stream',
    description: 'Name a stream whose HTK files are read otherwise than the rest.',
  }),
  labelFrom: z
    .string()
    .regex(PATH_RULE, `Give ${RULES}.`)
    .optional()
    .meta({
      title: 'Label from',
      description: `Without label files: ${RULES}. Those are a folder above the file, its name, or a part of that.`,
    }),
  speakerFrom: z
    .string()
    .refine((rule) => rule === NO_SPEAKERS || PATH_RULE.test(rule), `Give ${NO_SPEAKERS}, ${RULES}.`)
    .optional()
    .meta({
      title: 'Speaker from',
      description:
        'Without a list or column of speakers: as for the label, or "none". A key counts as a name.',
    }),
  letterCase: z.enum(LETTER_CASE).optional().meta({
    title: 'Letter case of labels',
    description: 'Whether Yes and yes are one class or two. Left empty: you are asked if it matters.',
  }),
  tier: z.string().optional().meta({
    title: 'Tier',
    description: 'The one to learn, where TextGrids or a table of timed labels have several.',
  }),
  framePeriod: z.number().min(0.01).max(10_000).optional().meta({
    title: 'Frame period',
    description:
      'Milliseconds between the frames of Kaldi features and tables. Left empty: as frame_shift says, or 10.',
  }),
  labelRate: z
    .union([z.int().min(1), z.literal(OWN_RATE)])
    .optional()
    .meta({
      title: 'Sample rate of labels',
      description:
        'The rate at which .phn and .wrd files count samples, or "own" for that of each recording.',
    }),
  gapLabel: z.string().min(1).optional().meta({
    title: 'Label for gaps',
    description: 'The class of frames that no timed label covers. Left empty: they are not used.',
  }),
  columns: z.record(z.string(), z.enum(COLUMN_USES)).optional().meta({
    title: 'Columns',
    description: 'The use of a column, by its header or its number from 1.',
  }),
  tableColumns: z.array(z.string()).optional().meta({
    title: 'Columns of a table',
    description: 'The features by name, in order. Left empty: those of the first training table.',
  }),
  tableRows: z.enum(TABLE_ROWS).optional().meta({
    title: 'Rows of a table',
    description: 'In a table with no key column: frames that follow in time, or separate examples.',
  }),
};
