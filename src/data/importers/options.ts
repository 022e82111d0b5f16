// The settings that the importers add to the front end.
import { z } from 'zod';
import { MAX_WINDOW } from '../../formats/htk/config.ts';
import { parseKind } from '../../formats/htk/kind.ts';
import { audioSchema } from '../audio/options.ts';

export const LABEL_RULE = /^(folder|name|name:-?[1-9]\d?)$/;
export const TABLE_ROWS = ['frames', 'examples'] as const;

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
  labelFrom: z.string().regex(LABEL_RULE, 'Give folder, name, name:1, name:2 … or name:-1.').optional().meta({
    title: 'Label from',
    description:
      'Without label files: "folder", the whole file "name", or a part of it, as in name:1 or name:-1.',
  }),
  gapLabel: z.string().min(1).optional().meta({
    title: 'Label for gaps',
    description: 'The class of frames that no timed label covers. Left empty: they are not used.',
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
