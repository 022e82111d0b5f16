// Projects in and out: new ones, project files and links.
import { z } from 'zod';
import { UserError } from '../../base/errors.ts';
import { parse } from '../../base/schema.ts';
import { type Task, TASKS } from '../../data/plan/plan.ts';
import type { Project } from '../../train/project.ts';
import { deleteRunsOf } from '../../worker/runs/saved.ts';
import { download } from '../controls/download.ts';
import { type Intake, NO_INTAKE } from '../data/intake.ts';
import { deleteClipsOf, storeClips, useClips } from '../record/store.ts';
import { isActive, unsavedRuns, useRun } from '../run/store.ts';
import { callWorker } from '../worker-client.ts';
import { newId, useProjectId } from './id.ts';
import { blankProject, newJob } from './job.ts';
import { writeLink } from './link.ts';
import { UNTITLED } from './name.ts';
import { storeProject } from './database.ts';
import { LINK_PREFIX, presentProject, switchProject } from './storage.ts';
import { useProject } from './store.ts';

/** What a project file holds of an `Intake`: enough to ask for the same files, and to give them the same roles. */
const intakeSchema = z.object({
  sources: z.array(z.object({ name: z.string(), size: z.number().optional(), shelf: z.int() })),
  lastShelf: z.int(),
  answers: z.record(z.string(), z.string()),
  changes: z.record(z.string(), z.record(z.string(), z.string())),
  drop: z.object({ frontEnd: z.record(z.string(), z.unknown()) }).optional(),
  recipe: z.object({ path: z.string(), adopted: z.boolean(), agreed: z.boolean() }).optional(),
  /** Only files of the first release have it. */
  model: z.object({ untrainable: z.array(z.string()) }).optional(),
});

const jobSchema = z.object({
  task: z.enum(TASKS),
  picked: z.enum(TASKS),
  ownNetwork: z.boolean(),
  showsNetwork: z.boolean(),
});

export async function newProject(task: Task = 'frames'): Promise<void> {
  const id = newId();
  await storeProject(id, { project: { ...blankProject(task), name: UNTITLED }, job: newJob(task) });
  switchProject(id);
}

export async function downloadProjectFile(): Promise<void> {
  const { intake, project, current, job, words } = presentProject();
  const { clips } = useClips.getState();
  const contents = {
    project,
    current,
    job,
    words,
    clips,
    intake: intakeSchema.parse(JSON.parse(JSON.stringify(intake))),
  };
  const file = await callWorker((studio) =>
    studio.projects.pack(useProjectId.getState().id, contents, unsavedRuns()),
  );
  download(file, `${project.name}.nerv-studio.zip`);
}

/** As a new project. One that is refused leaves nothing behind. */
export async function openProjectFile(file: File): Promise<void> {
  if (isActive(useRun.getState())) throw new UserError('Stop the run before you open another project.');
  const id = newId();
  try {
    const {
      clips = [],
      intake,
      job,
      ...rest
    } = await callWorker((studio) => studio.projects.unpack(file, id));
    await storeClips(id, clips).catch(() => {
      throw new UserError(
        `The browser has no room for the clips of ${file.name}. Delete a project, or free some disk space.`,
      );
    });
    await storeProject(id, {
      ...rest,
      intake: intakeOf(intake, rest.project, file.name),
      job: parse(jobSchema.optional(), job, file.name),
    });
  } catch (error) {
    await deleteRunsOf(id);
    await deleteClipsOf(id);
    throw error;
  }
  switchProject(id);
}

export async function linkToProject(): Promise<string> {
  return location.origin + location.pathname + LINK_PREFIX + (await writeLink(useProject.getState()));
}

function intakeOf(stored: unknown, project: Project, origin: string): Intake {
  const data = parse(intakeSchema, stored ?? NO_INTAKE, origin);
  if (data.sources.length === 0) return NO_INTAKE;
  const files = project.data.files.map((file) => ({ ...file, description: '' }));
  return {
    ...NO_INTAKE,
    ...data,
    drop: { files, questions: [], frontEnd: data.drop?.frontEnd ?? {} },
    stale: true,
  };
}
