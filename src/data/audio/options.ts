import { z } from 'zod';
import { MAX_SAMPLE_RATE, MIN_SAMPLE_RATE } from '../../formats/audio/recording.ts';

/** The defaults are Kaldi's, without its random dither: a recording always gives the same frames. */
export const audioSchema = z.strictObject({
  features: z.enum(['mfcc', 'fbank']).default('mfcc').meta({
    title: 'Features',
    description: 'Cepstra (MFCC) or log mel filterbank energies.',
  }),
  sampleRate: z.int().min(MIN_SAMPLE_RATE).max(MAX_SAMPLE_RATE).optional().meta({
    title: 'Sample rate',
    description: 'Recordings are resampled to it. Left empty: their own rate, and 16,000 Hz at most.',
  }),
  channel: z
    .union([z.int().min(0), z.literal('mean')])
    .optional()
    .meta({
      title: 'Channel',
      description:
        'Of a recording that has several: 0 for the first, or "mean". Left empty: 0 for a wav.scp, as in Kaldi, and otherwise the mean.',
    }),
  frameLength: z.number().min(2).max(1000).default(25).meta({
    title: 'Frame length',
    description: 'Milliseconds of sound in one frame.',
  }),
  frameShift: z.number().min(1).max(1000).default(10).meta({
    title: 'Frame shift',
    description: 'Milliseconds from one frame to the next.',
  }),
  windowType: z
    .enum(['povey', 'hamming', 'hanning', 'rectangular', 'sine', 'blackman'])
    .default('povey')
    .meta({
      title: 'Window',
      description: 'The shape that tapers a frame.',
    }),
  preemphasis: z.number().min(0).max(1).default(0.97).meta({
    title: 'Pre-emphasis',
    description: 'The share of each sample that is taken from the next.',
  }),
  removeDcOffset: z.boolean().default(true).meta({
    title: 'Remove DC offset',
    description: 'Take the mean of a frame’s samples from each of them.',
  }),
  snipEdges: z.boolean().default(true).meta({
    title: 'Whole frames only',
    description: 'Otherwise the recording is mirrored at its ends, and gives one frame for each shift.',
  }),
  melBins: z.int().min(3).max(512).default(23).meta({
    title: 'Mel bands',
    description: 'Triangular filters between the lowest and highest frequency.',
  }),
  lowFreq: z.number().min(0).default(20).meta({
    title: 'Lowest frequency',
    description: 'In hertz.',
  }),
  highFreq: z.number().default(0).meta({
    title: 'Highest frequency',
    description: 'In hertz. Zero or less counts back from half the sample rate.',
  }),
  cepstra: z.int().min(1).max(512).default(13).meta({
    title: 'Cepstra',
    description: 'MFCC coefficients in a frame, c0 included.',
  }),
  lifter: z.number().min(0).default(22).meta({
    title: 'Lifter',
    description: 'Scales up the higher cepstra. Zero turns it off.',
  }),
  useEnergy: z.boolean().optional().meta({
    title: 'Log energy',
    description: 'In place of c0 (on unless set), or in front of the filterbank (off unless set).',
  }),
  rawEnergy: z.boolean().default(true).meta({
    title: 'Raw energy',
    description: 'Measure the energy before pre-emphasis and the window.',
  }),
  energyFloor: z.number().min(0).default(0).meta({
    title: 'Energy floor',
    description: 'The least energy of a frame, before the logarithm.',
  }),
  htkCompat: z.boolean().default(false).meta({
    title: 'HTK’s order',
    description: 'Put the energy or c0 last, and scale c0 as HTK does.',
  }),
  mean: z.array(z.number()).min(1).max(513).optional().meta({
    title: 'Mean to remove',
    description: 'A number for each column, with commas between. It is taken from every frame.',
  }),
});
export type AudioOptions = z.infer<typeof audioSchema>;
export type ResolvedAudio = AudioOptions & { readonly sampleRate: number };
