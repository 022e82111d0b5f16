import { z } from 'zod';
import { parseVersioned } from '../base/schema.ts';
import { augmentationSchema } from '../data/augment/options.ts';
import { batchingSchema, dataSchema, frontEndSchema } from '../data/config.ts';
import { computeSchema } from '../engine/compute.ts';
import { classesSchema } from '../inference/model.ts';
import { graphSchema } from '../network/graph.ts';
import { criterionSchema } from './criterion.ts';
import { PROJECT_MIGRATIONS } from './project-migrations.ts';
import { scheduleSchema } from './schedule.ts';
import { updateSchema } from './update-rule.ts';

export const PROJECT_VERSION = 2;

/** Where the starting parameters come from, if not all from the initialisers. */
const startSchema = z.strictObject({
  files: z.array(z.string().min(1)).default([]),
  initialiseMissing: z.boolean().default(false).meta({
    title: 'Initialise missing parameters',
    description: 'Give starting values to parameters that the files lack, rather than stop.',
  }),
  /** What the data must fit, so that the files need not be read for it. The page notes it for a model that it holds. */
  demands: z
    .strictObject({
      classes: classesSchema.extend({ names: z.array(z.string()).readonly().optional() }).optional(),
      widths: z.record(z.string(), z.int()).optional(),
      record: frontEndSchema.optional(),
      /** The id of the page's run whose model has the vocabulary, which may be too large for a project. */
      vocabularyOf: z.string().optional(),
    })
    .optional()
    .meta({ readOnly: true }),
});

/** The page's record of which layer is which, by name. Training does not read it. */
const lineageSchema = z.record(
  z.string(),
  z.strictObject({
    /** It lasts through every edit, and is given to no other layer. */
    id: z.string(),
    /** It rises when the layer is tied to another. Of layers that are tied, the lowest gives the weights. */
    rank: z.int().optional(),
    /** Its parameters came with an edit, so no file in `start` holds them, whatever their ids. */
    added: z.boolean().optional(),
  }),
);
export type Lineage = z.infer<typeof lineageSchema>;

/** Where the user has put the boxes of each graph, as x and y. Both keys are identities. Training does not read it. */
const placesSchema = z.record(z.string(), z.record(z.string(), z.tuple([z.int32(), z.int32()])));

/** All that defines a run. The page, the command line and `project.json` share it. */
export const projectSchema = z.strictObject({
  version: z.literal(PROJECT_VERSION),
  name: z.string().max(200).default('Untitled'),
  data: dataSchema.prefault({}),
  frontEnd: frontEndSchema.prefault({}),
  graph: graphSchema,
  lineage: lineageSchema.optional().meta({ readOnly: true }),
  places: placesSchema.optional().meta({ readOnly: true }),
  start: startSchema.prefault({}),
  criterion: criterionSchema.prefault({}),
  update: updateSchema.prefault({}),
  schedule: scheduleSchema.prefault({}),
  batching: batchingSchema.prefault({}),
  augmentation: augmentationSchema.prefault({}).meta({ title: 'Augmentation' }),
  compute: computeSchema.prefault({}),
  seed: z.int().min(0).max(0xffff_ffff).default(1).meta({
    title: 'Seed',
    description: 'Fixes the starting weights and the order of the data.',
  }),
});
export type Project = z.infer<typeof projectSchema>;

/** Every stored project is opened here, whatever holds it. */
export function parseProject(document: unknown, origin: string): Project {
  return parseVersioned(projectSchema, PROJECT_VERSION, document, origin, PROJECT_MIGRATIONS);
}
