// What a preset changes in the open project.
import { audioSchema } from '../../data/audio/options.ts';
import { batchingSchema, type FrontEnd } from '../../data/config.ts';
import type { Task } from '../../data/plan/plan.ts';
import { type PresetName, PRESETS, withPreset } from '../../train/presets.ts';
import type { Project } from '../../train/project.ts';
import { useIntake } from '../data/intake.ts';
import { partsOf } from '../graph/model/parts.ts';
import { looksAlongTime } from '../graph/model/stack.ts';
import { same } from './changes.ts';

type Settings = Pick<
  Project,
  'graph' | 'update' | 'schedule' | 'batching' | 'augmentation' | 'frontEnd' | 'start'
>;

export function presetSettings(project: Project, name: PresetName): Settings {
  // Steps of whole segments are larger than those of frames, and their size goes with their network.
  const { batchSize } = partsOf(project.graph).some(looksAlongTime)
    ? batchingSchema.parse({})
    : project.batching;
  const batching = { ...project.batching, batchSize };
  return settingsOf(withPreset({ ...project, batching, frontEnd: frontEndLeft(project, name) }, name));
}

export function taskOfNetwork({ graph }: Project): Task {
  const has = (wanted: string): boolean => partsOf(graph).some(({ type }) => type === wanted);
  return has('ctc') ? 'transcripts' : has('margin') ? 'keywords' : 'frames';
}

export function settingsOf({
  graph,
  update,
  schedule,
  batching,
  augmentation,
  frontEnd,
  start,
}: Project): Settings {
  return { graph, update, schedule, batching, augmentation, frontEnd, start };
}

/** Less what came with a recogniser or a keyword network that is now going, for which the files' own call holds again. */
function frontEndLeft(project: Project, coming: PresetName): FrontEnd {
  const { frontEnd } = project;
  if (taskOfNetwork(project) === 'frames' || frontEnd.sliding === PRESETS[coming].frontEnd?.sliding)
    return frontEnd;
  const called = useIntake.getState().drop?.frontEnd ?? {};
  const usual = audioSchema.parse({});
  const { features, melBins } = called.audio ?? usual;
  const audio = { ...(frontEnd.audio ?? usual), features, melBins };
  return {
    ...frontEnd,
    sliding: undefined,
    text: called.text,
    audio: same(audio, usual) ? undefined : audio,
  };
}
