// What a preset changes in the open project.
import { audioSchema } from '../../data/audio/options.ts';
import { batchingSchema, type FrontEnd } from '../../data/config.ts';
import { type PresetName, PRESETS, withPreset } from '../../train/presets.ts';
import type { Project } from '../../train/project.ts';
import { useIntake } from '../data/intake.ts';
import { partsOf } from '../graph/model/parts.ts';
import { looksAlongTime } from '../graph/model/stack.ts';
import { same } from './changes.ts';

type Settings = Pick<Project, 'graph' | 'update' | 'schedule' | 'batching' | 'augmentation' | 'frontEnd' | 'start'>;

export function presetSettings(project: Project, name: PresetName): Settings {
  // Steps of whole segments are larger than those of frames, and their size goes with their network.
  const { batchSize } = partsOf(project.graph).some(looksAlongTime) ? batchingSchema.parse({}) : project.batching;
  const { graph, update, schedule, batching, augmentation, frontEnd, start } = withPreset(
    { ...project, batching: { ...project.batching, batchSize }, frontEnd: frontEndLeft(project, name) },
    name,
  );
  return { graph, update, schedule, batching, augmentation, frontEnd, start };
}

/** Less what another preset has put there, for which the files' own call holds again. */
function frontEndLeft(project: Project, coming: PresetName): FrontEnd {
  const { frontEnd } = project;
  const others = (Object.keys(PRESETS) as PresetName[]).filter((name) => name !== coming && PRESETS[name].frontEnd);
  if (!others.some((name) => same(withPreset(project, name).frontEnd, frontEnd))) return frontEnd;
  const called = useIntake.getState().drop?.frontEnd ?? {};
  const usual = audioSchema.parse({});
  const { features, melBins } = called.audio ?? usual;
  const audio = { ...frontEnd.audio!, features, melBins };
  return { ...frontEnd, sliding: undefined, text: called.text, audio: same(audio, usual) ? undefined : audio };
}
