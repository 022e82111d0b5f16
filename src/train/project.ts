import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { describeIssues } from '../base/schema.ts';
import { batchingSchema, dataSchema, frontEndSchema } from '../data/config.ts';
import { graphSchema } from '../network/graph.ts';
import { scheduleSchema } from './schedule.ts';
import { updateSchema } from './update-rule.ts';

export const PROJECT_VERSION = 1;

/** All that defines a run. The page, the command line and `project.json` share it. */
export const projectSchema = z.strictObject({
  version: z.literal(PROJECT_VERSION),
  name: z.string().max(200).default('Untitled'),
  data: dataSchema.prefault({}),
  frontEnd: frontEndSchema.prefault({}),
  graph: graphSchema,
  batching: batchingSchema.prefault({}),
  update: updateSchema.prefault({}),
  schedule: scheduleSchema.prefault({}),
  seed: z.int().min(0).max(0xffff_ffff).default(1).meta({
    title: 'Seed',
    description: 'Fixes the starting weights and the order of the data.',
  }),
});
export type Project = z.infer<typeof projectSchema>;

/** Checks a stored or edited document and fills in its defaults. `origin` names it in messages. */
export function parseProject(document: unknown, origin: string): Project {
  const version = z.object({ version: z.number() }).safeParse(document).data?.version ?? 0;
  if (version > PROJECT_VERSION) {
    throw new UserError(`${origin} is from a newer Nerv Studio (format ${version}). Update to open it.`);
  }
  const project = projectSchema.safeParse(document);
  if (!project.success) throw new UserError(`${origin}: ${describeIssues(project.error)}`);
  return project.data;
}
