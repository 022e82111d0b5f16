import { z } from 'zod';

const amount = (title: string, description: string, most: number): z.ZodDefault<z.ZodNumber> =>
  z.number().min(0).max(most).default(0).meta({ title, description });

/** Each is drawn afresh for every training utterance in every epoch, and is off at 0. */
export const augmentationSchema = z.strictObject({
  speed: amount(
    'Speed',
    'Faster or slower by up to this share, with the pitch and the formants, as a tape is.',
    0.5,
  ),
  tempo: amount('Tempo', 'Faster or slower by up to this share, in the same voice.', 0.5),
  trim: amount(
    'Trim',
    'Up to this share, and 8 frames at most, is cut from either end, as a careless cut would. Not for transcripts.',
    0.4,
  ),
  crop: amount(
    'Crop',
    'A longer clip of a word is cut to this many frames round the word, so that little time goes on silence.',
    10_000,
  ),
  contrast: amount('Contrast', 'The range from quiet to loud is wider or narrower by up to this share.', 0.8),
  gain: amount('Gain', 'Louder or quieter by up to this many decibels.', 60),
  equaliser: amount(
    'Equaliser',
    'A smooth random curve of about this many decibels, as another microphone would have.',
    30,
  ),
  reverberation: amount('Reverberation', 'The share of utterances that are put in a random room.', 1),
  noise: amount(
    'Noise',
    'The share of utterances that get noise: synthetic, and that of any files with the role "noise".',
    1,
  ),
  leastSnr: z.number().min(-20).max(40).default(12).meta({
    title: 'Least signal-to-noise ratio',
    description: 'In decibels. The ratio is drawn from this to 25 dB more.',
  }),
  timeMasks: amount('Time masks', 'SpecAugment: the share of the frames that is hidden, on average.', 0.5),
  bandMasks: amount('Band masks', 'SpecAugment: the share of the columns that is hidden, on average.', 0.5),
  padding: amount(
    'Padding',
    'Up to this many frames of background before and after, so that a word may lie anywhere.',
    1000,
  ),
  negatives: amount(
    'Negatives',
    'Examples of _unknown_ that are made up, as a multiple of one word’s clips: silence, noise, and words that are halved, cut up or reversed.',
    10,
  ),
});
export type Augmentation = z.infer<typeof augmentationSchema>;

export function isAugmenting(options: Augmentation): boolean {
  return Object.values({ ...options, leastSnr: 0 }).some((value) => value > 0);
}

/** Whether it has kinds that need filterbanks which were made here, from recordings. */
export function altersSound({ gain, equaliser, reverberation, noise }: Augmentation): boolean {
  return gain + equaliser + reverberation + noise > 0;
}
