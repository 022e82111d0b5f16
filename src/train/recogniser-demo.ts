import { frontEndSchema } from '../data/config.ts';
import { RECOGNISER_DEMO_DATA } from '../data/demo.ts';
import { withPreset } from './presets.ts';
import type { Project } from './project.ts';

/** Small enough to learn in under a minute on two cores. The long warm-up lets a visitor see the gibberish. */
export function recogniserDemo(): Project {
  const frontEnd = frontEndSchema.parse({ audio: { sampleRate: 16_000 } });
  const project = withPreset(
    { name: 'Demo', data: RECOGNISER_DEMO_DATA, frontEnd },
    'recogniser',
    [96, 96, 96, 96],
  );
  return {
    ...project,
    update: { ...project.update, learningRate: 0.006, beta2: 0.98 },
    schedule: { ...project.schedule, epochs: 12, warmup: 0.3, average: 1, finish: 0 },
    batching: { ...project.batching, batchSize: 1536 },
    augmentation: {
      ...project.augmentation,
      tempo: 0,
      contrast: 0,
      equaliser: 3,
      noise: 0,
      reverberation: 0,
      timeMasks: 0.03,
      bandMasks: 0.08,
    },
  };
}
