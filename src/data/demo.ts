import { DEMO_PREFIX } from '../base/host.ts';
import { dataSchema, type DataConfig, type DataFile } from './config.ts';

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

/** How its features were made from the recordings. The mean of these statistics was then removed. */
export const DEMO_AUDIO = { sampleRate: 8000, useEnergy: false };
export const DEMO_STATISTICS = `${DEMO_PREFIX}cmvn.txt`;

/** The few recordings that ship with it, by their keys in the cv set. */
export const DEMO_RECORDINGS = new Map(
  ['agent-newlocation', 'call-fwd-on-busy', 'conf-muted', 'conf-waitforleader', 'confbridge-lock-in'].map(
    (key) => [key, `${DEMO_PREFIX}recordings/${key}.wav`],
  ),
);

export const DEMO_CREDIT =
  'Asterisk telephone prompts spoken by Allison Smith (CC BY-SA 3.0), with machine-aligned phone labels.';

/** The recogniser's corpus, which is fetched only when it is asked for. scripts/make-recogniser-demo.ts makes it. */
export const RECOGNISER_DEMO_FOLDER = 'an4/';
const AN4_ROLES = { opus: 'features', segments: 'segments', text: 'labels', utt2spk: 'utt2spk' };

export const RECOGNISER_DEMO_DATA: DataConfig = dataSchema.parse({
  files: ['train', 'cv'].flatMap((set) =>
    Object.entries(AN4_ROLES).map(([ending, role]) => ({
      path: `${DEMO_PREFIX}${RECOGNISER_DEMO_FOLDER}${set}.${ending}`,
      role,
      set,
    })),
  ),
});

export function isRecogniserDemo({ files }: { files: readonly DataFile[] }): boolean {
  return files.some(({ path }) => path === RECOGNISER_DEMO_DATA.files[0].path);
}

export const RECOGNISER_DEMO_CREDIT =
  'AN4: 74 people spelling names and saying dates and numbers, recorded and transcribed at Carnegie Mellon ' +
  'University (© 1991–2005, BSD-style licence).';
