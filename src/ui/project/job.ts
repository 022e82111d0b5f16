// The job that a project is for. It says which panels are shown, and which preset the network is until the user makes it theirs.
import { create } from 'zustand';
import { dataSchema } from '../../data/config.ts';
import type { Task } from '../../data/plan/plan.ts';
import { defaultProject, presetFor, withPreset } from '../../train/presets.ts';
import type { Project } from '../../train/project.ts';
import { recogniserDemo } from '../../train/recogniser-demo.ts';
import { useIntake } from '../data/intake.ts';
import { partsOf } from '../graph/model/parts.ts';
import { withOrigin } from '../run/origin.ts';
import { same } from './changes.ts';
import { MY_WORDS } from './name.ts';

export interface JobState {
  /** What the labels are, or are to be. */
  readonly task: Task;
  /** The one that the user asked for, to which the project returns when its files are removed. */
  readonly picked: Task;
  /** Whether the user has chosen a preset. An edit shows in the graph itself. */
  readonly ownNetwork: boolean;
  /** Whether the graph and all the settings are shown for a job that needs none of them. */
  readonly showsNetwork: boolean;
}

export function newJob(task: Task): JobState {
  return { task, picked: task, ownNetwork: false, showsNetwork: false };
}

export const useJob = create<JobState>(() => newJob('frames'));

/** Whether the page keeps to the few panels that the job needs. */
export function isPlain({ task, showsNetwork }: JobState): boolean {
  return task !== 'frames' && !showsNetwork;
}

/** With the job's demo, if it has one. */
export function blankProject(task: Task): Project {
  if (task === 'keywords') return withPreset({ name: MY_WORDS, data: dataSchema.parse({}) }, presetFor(task));
  return task === 'frames' ? defaultProject() : recogniserDemo();
}

/** A project of the first release has no job, and keeps the network that it has for its files. */
export function restoreJob(stored?: JobState): void {
  useJob.setState(stored ?? { ownNetwork: useIntake.getState().sources.length > 0 });
}

/** What the page set up for the job, as long as the network is still that. */
export function suggestion(): Project | undefined {
  const { task, ownNetwork } = useJob.getState();
  const { graph, data, start } = withOrigin();
  if (ownNetwork || start.files.length > 0) return undefined;
  return [withPreset({ data }, presetFor(task)), blankProject(task)].find((own) => same(own.graph, graph));
}

export function taskOfNetwork({ graph }: Project): Task {
  const types = new Set(partsOf(graph).map(({ type }) => type));
  return types.has('ctc') ? 'transcripts' : types.has('margin') ? 'keywords' : 'frames';
}
