// A recogniser that is small enough to learn while a visitor watches.
import { dataSchema, frontEndSchema } from '../data/config.ts';
import { RECOGNISER_DEMO } from '../data/demo.ts';
import { withPreset } from './presets.ts';
import type { Project } from './project.ts';

const ROLES = { opus: 'features', segments: 'segments', text: 'labels', utt2spk: 'utt2spk' };

export function recogniserDemo(): Project {
  const files = ['train', 'cv'].flatMap((set) =>
    Object.entries(ROLES).map(([ending, role]) => ({ path: `${RECOGNISER_DEMO.folder}${set}.${ending}`, role, set })),
  );
  const frontEnd = frontEndSchema.parse({ audio: { sampleRate: 16_000 } });
  return withPreset({ name: 'Recogniser demo', data: dataSchema.parse({ files }), frontEnd }, 'recogniser', [96, 96, 96, 96]);
}
