import { DEMO_PREFIX } from '../base/host.ts';
import { dataSchema, type DataConfig } from './config.ts';

/** The corpus that ships with the studio. scripts/make-demo.sh makes it. */
export const DEMO_DATA: DataConfig = dataSchema.parse({
  files: [
    { path: `${DEMO_PREFIX}train/feats.ark`, role: 'features', set: 'train' },
    { path: `${DEMO_PREFIX}train/phones.ark`, role: 'labels', set: 'train' },
    { path: `${DEMO_PREFIX}cv/feats.ark`, role: 'features', set: 'cv' },
    { path: `${DEMO_PREFIX}cv/phones.ark`, role: 'labels', set: 'cv' },
    { path: `${DEMO_PREFIX}phones.txt`, role: 'class-names', set: 'all' },
  ],
});

export const DEMO_CREDIT =
  'Asterisk telephone prompts spoken by Allison Smith (CC BY-SA 3.0), with machine-aligned phone labels.';
