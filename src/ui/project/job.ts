// The job that a project is for. It says which panels are shown, and which preset the network is until the user makes it theirs.
import { create } from 'zustand';
import { audioSchema } from '../../data/audio/options.ts';
import { dataSchema } from '../../data/config.ts';
import { DEMO_DATA } from '../../data/demo.ts';
import { presetFor, withPreset } from '../../train/presets.ts';
import type { Project } from '../../train/project.ts';
import { useIntake } from '../data/intake.ts';
import { replace } from '../graph/history.ts';
import { withOrigin } from '../run/origin.ts';
import { same } from './changes.ts';
import { DEMO, MY_WORDS } from './name.ts';
import { presetSettings } from './preset.ts';
import { useProject } from './store.ts';

export const TASKS = ['frames', 'keywords', 'transcripts'] as const;
export type Task = (typeof TASKS)[number];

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

const DEMOS: Record<Task, Project['data']> = {
  frames: DEMO_DATA,
  keywords: dataSchema.parse({}),
  transcripts: dataSchema.parse({}),
};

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
  return withPreset({ name: task === 'keywords' ? MY_WORDS : DEMO, data: DEMOS[task] }, presetFor(task));
}

/** A project of the first release has no job, and keeps the network that it has for its files. */
export function restoreJob(stored?: JobState): void {
  useJob.setState(stored ?? { ownNetwork: useIntake.getState().sources.length > 0 });
}

/** Whether the network is still the one that the page chose. */
export function isSuggested(): boolean {
  const { task, ownNetwork } = useJob.getState();
  const { graph, data, start } = withOrigin();
  return !ownNetwork && start.files.length === 0 && same(graph, withPreset({ data }, presetFor(task)).graph);
}

/** Takes up the task's preset, as an edit that can be undone. A network or a setting that is the user's own stays. */
export function turnTo(task: Task): void {
  const former = useJob.getState().task;
  if (task === former) return;
  const suggested = isSuggested();
  if (suggested) {
    const project = useProject.getState();
    const untouched = withPreset({ data: project.data }, presetFor(former));
    const { frontEnd, ...settings } = presetSettings(project, presetFor(task));
    const groups = Object.entries(settings) as [keyof Project, unknown][];
    const kind = ({ audio = audioSchema.parse({}) }: Project['frontEnd']): unknown => [audio.features, audio.melBins];
    const hasOwnFeatures = !same(kind(project.frontEnd), kind(untouched.frontEnd));
    replace({
      ...Object.fromEntries(groups.filter(([key]) => same(project[key], untouched[key]))),
      frontEnd: hasOwnFeatures ? { ...frontEnd, audio: project.frontEnd.audio } : frontEnd,
    });
  }
  useJob.setState({ task, showsNetwork: !suggested });
}
