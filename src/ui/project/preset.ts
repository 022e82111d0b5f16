// What a preset changes in the open project.
import { audioSchema } from '../../data/audio/options.ts';
import { batchingSchema, type FrontEnd } from '../../data/config.ts';
import { isRecogniserDemo } from '../../data/demo.ts';
import type { Task } from '../../data/plan/plan.ts';
import { presetFor, type PresetName, taskOfPreset, withPreset } from '../../train/presets.ts';
import type { Project } from '../../train/project.ts';
import { recogniserDemo } from '../../train/recogniser-demo.ts';
import { useIntake } from '../data/intake.ts';
import { replace } from '../graph/history.ts';
import { partsOf } from '../graph/model/parts.ts';
import { looksAlongTime } from '../graph/model/stack.ts';
import { same } from './changes.ts';
import { suggestion, taskOfNetwork, useJob } from './job.ts';
import { useProject } from './store.ts';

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

function settingsOf({ graph, update, schedule, batching, augmentation, frontEnd, start }: Project): Settings {
  return { graph, update, schedule, batching, augmentation, frontEnd, start };
}

/** Less what came with a recogniser or a keyword network that is now going, for which the files' own call holds again. */
function frontEndLeft(project: Project, coming: PresetName): FrontEnd {
  const { frontEnd } = project;
  if (['frames', taskOfPreset(coming)].includes(taskOfNetwork(project))) return frontEnd;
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

/** Takes up the task's preset, as an edit that can be undone. A network or a setting that is the user's own stays. */
export function turnTo(task: Task): void {
  const project = useProject.getState();
  const isNew = task !== useJob.getState().task;
  const former = suggestion();
  // The recogniser's demo has a smaller network than other data needs.
  const [wasDemo, isDemo] = [former, project].map((own) => own !== undefined && isRecogniserDemo(own.data));
  if (former && (isNew || wasDemo !== isDemo)) {
    const audio = wasDemo ? { ...project.frontEnd.audio!, sampleRate: undefined } : project.frontEnd.audio;
    const { frontEnd, ...settings } = isDemo
      ? settingsOf(recogniserDemo())
      : presetSettings({ ...project, frontEnd: { ...project.frontEnd, audio } }, presetFor(task));
    const groups = Object.entries(settings) as [keyof Project, unknown][];
    replace({
      ...Object.fromEntries(groups.filter(([key]) => same(project[key], former[key]))),
      frontEnd: same(featuresOf(project), featuresOf(former)) ? frontEnd : { ...frontEnd, audio },
    });
  }
  if (isNew) useJob.setState({ task, showsNetwork: !former });
}

function featuresOf({ frontEnd: { audio = audioSchema.parse({}) } }: Project): unknown {
  return [audio.features, audio.melBins];
}
