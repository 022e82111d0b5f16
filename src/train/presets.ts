import { MAIN_STREAM, type DataConfig, type FrontEnd } from '../data/config.ts';
import { DEMO_DATA } from '../data/demo.ts';
import type { Task } from '../data/plan/plan.ts';
import { textSchema } from '../data/text/options.ts';
import type { Graph, Layer } from '../network/graph.ts';
import { parseProject, PROJECT_VERSION, type Project } from './project.ts';
import { Stack, type StackStyle } from './stack.ts';

interface Preset {
  readonly title: string;
  readonly description: string;
  readonly hidden: readonly number[];
  graph(hidden: readonly number[], streams: readonly string[]): Graph;
  readonly update: Partial<Project['update']>;
  readonly schedule: Partial<Project['schedule']>;
  /** Without it, the project keeps its own. */
  readonly batching?: Partial<Project['batching']>;
  readonly augmentation?: Partial<Project['augmentation']>;
  /** For a preset that learns from recordings: its own features, which need no statistics from outside. */
  readonly frontEnd?: Pick<FrontEnd, 'sliding'> & { readonly text?: object };
}

const QUICK = { activation: 'sigmoid', dropout: 0.1 } as const;
const RELU = { activation: 'relu', dropout: 0.15 } as const;
const cosine = (epochs: number | 'auto'): Preset['schedule'] => ({ kind: 'cosine', epochs });
const adamw = (learningRate: number, weightDecay: number): Preset['update'] => ({
  rule: 'adamw',
  learningRate,
  weightDecay,
});

/** Spliced and normalised features, hidden layers of the given widths, then a score for each class. */
export function stackGraph(
  hidden: readonly number[],
  streams: readonly string[] = [MAIN_STREAM],
  style: StackStyle = QUICK,
): Graph {
  return new Stack(streams, style).hidden(hidden).classify();
}

/** Normalised features through a convolution of five frames: how the presets that look along time begin. */
function convolved(streams: readonly string[], width: number): Stack {
  const stack = new Stack(streams, { activation: 'relu', inputDropout: 0.15, splice: { left: 0, right: 0 } });
  return stack.append('convolution', 'convolution', { width, kernel: 5 });
}

const SEGMENT_BATCHES = { batchSize: 1024 };

const FILTERBANKS = { features: 'fbank', melBins: 40 } as const;

/** A 2-D convolution with a row every three frames, then residual blocks. It looks only so far, and so can follow a stream. */
function residual(
  streams: readonly string[],
  hidden: readonly number[],
  channels: number,
  kernel: number,
  dropout: number,
): Stack {
  return new Stack(streams, { activation: 'gelu', splice: { left: 0, right: 0 } })
    .append('subsampling', 'convolution2d', { channels, kernel: 5, stride: 3, edges: 'repeat' })
    .append('relu', 'relu')
    .append('projection', 'affine', { width: hidden[0] })
    .blocks('residual', hidden, { kernel, dropout })
    .append('norm', 'layerNorm');
}

const TABLE = {
  quick: {
    title: 'Quick',
    description: 'Two sigmoid layers. It trains in seconds, and NERV can run it.',
    hidden: [256, 256],
    graph: stackGraph,
    update: adamw(0.008, 0.05),
    schedule: { ...cosine(12), warmup: 0.02 },
  },
  accurate: {
    title: 'Accurate',
    description: 'Three wide ReLU layers with more context, for the best accuracy.',
    hidden: [512, 512, 512],
    graph: (hidden, streams) =>
      stackGraph(hidden, streams, {
        ...RELU,
        dropout: 0.3,
        inputDropout: 0.3,
        splice: { left: 10, right: 10 },
      }),
    update: adamw(0.003, 0.2),
    schedule: cosine(50),
  },
  switchboard: {
    title: 'Switchboard',
    description:
      "NERV's recipe: seven sigmoid layers of 2,048, with its rule and schedule. For large corpora.",
    hidden: Array<number>(7).fill(2048),
    graph: (hidden, streams) => stackGraph(hidden, streams, { activation: 'sigmoid' }),
    update: { rule: 'nerv', learningRate: 0.8, weightDecay: 1e-6 },
    schedule: { kind: 'nerv' },
  },
  bottleneck: {
    title: 'Bottleneck',
    description:
      'A narrow linear layer, "bottleneck", before the last hidden one. Its output serves as features.',
    hidden: [256, 256, 256],
    graph: (hidden, streams) =>
      new Stack(streams, RELU)
        .hidden(hidden.slice(0, -1))
        .append('bottleneck', 'affine', { width: 40 })
        .hidden(hidden.slice(-1))
        .classify(),
    update: adamw(0.002, 0.1),
    schedule: cosine(10),
  },
  shared: {
    title: 'Shared blocks',
    description:
      'One small layer is applied to each of the eleven spliced frames, as in TNet, before the rest.',
    hidden: [256, 256],
    graph: (hidden, streams) =>
      new Stack(streams, { ...RELU, splice: { order: 'by-frame' } })
        .append('shared', 'sharedAffine', { blocks: 11, width: 11 * 48 })
        .append('shared_relu', 'relu')
        .hidden(hidden)
        .classify(),
    update: adamw(0.002, 0.1),
    schedule: cosine(10),
  },
  multitask: {
    title: 'Multi-task',
    description: 'One trunk both classifies the frame and rebuilds its features.',
    hidden: [256, 256],
    graph(hidden, streams) {
      const trunk = new Stack(streams, RELU).hidden(hidden);
      const rebuild: Layer[] = [
        { id: 'frame', type: 'features', inputs: [], options: { stream: streams[0], left: 0, right: 0 } },
        { id: 'frame_centre', type: 'bias', inputs: ['frame'], options: {} },
        { id: 'frame_scale', type: 'window', inputs: ['frame_centre'], options: {} },
        { id: 'rebuild', type: 'affine', inputs: [trunk.top], options: { width: 'features' } },
        { id: 'rebuild_loss', type: 'mse', inputs: ['rebuild', 'frame_scale'], options: { weight: 0.5 } },
      ];
      return { layers: [...trunk.classify().layers, ...rebuild] };
    },
    update: adamw(0.002, 0.1),
    schedule: cosine(10),
  },
  tdnn: {
    title: 'TDNN',
    description: 'Six factored time-delay blocks, which see 26 frames on either side.',
    hidden: Array<number>(6).fill(256),
    graph: (hidden, streams) =>
      convolved(streams, hidden[0])
        .append('relu', 'relu')
        .append('norm', 'batchNorm')
        .blocks('tdnnf', hidden, { dropout: 0.1, dilation: 4 })
        .classify(),
    update: adamw(0.004, 0.2),
    schedule: cosine(30),
    batching: SEGMENT_BATCHES,
  },
  lstm: {
    title: 'LSTM',
    description: 'Two LSTM layers that read each utterance in both directions.',
    hidden: [160, 160],
    graph(hidden, streams) {
      const stack = convolved(streams, hidden[0]).append('gelu', 'gelu');
      hidden.forEach((width, i) =>
        stack
          .append(`lstm${i}`, 'lstm', { width, direction: 'both' })
          .append(`dropout${i}`, 'dropout', { rate: 0.3 }),
      );
      return stack.classify();
    },
    update: { ...adamw(0.003, 0.2), clipNorm: 5 },
    schedule: cosine(20),
    batching: { batchSize: 512 },
  },
  conformer: {
    title: 'Conformer',
    description: 'Three blocks of self-attention and convolution.',
    hidden: [96, 96, 96],
    graph: (hidden, streams) =>
      convolved(streams, hidden[0]).blocks('conformer', hidden, { window: 40 }).classify(),
    update: adamw(0.003, 0.2),
    schedule: { ...cosine(20), warmup: 0.1 },
    batching: SEGMENT_BATCHES,
  },
  recogniser: {
    title: 'Recogniser',
    description:
      'Learns to spell from recordings and their transcripts, with CTC. It transcribes and aligns.',
    hidden: Array<number>(5).fill(144),
    graph: (hidden, streams) => residual(streams, hidden, 32, 11, 0.1).spell(),
    update: { ...adamw(0.005, 0.2), clipNorm: 1 },
    schedule: { ...cosine('auto'), warmup: 0.15 },
    batching: { batchSize: 2048 },
    augmentation: {
      speed: 0.12,
      tempo: 0.15,
      contrast: 0.1,
      gain: 6,
      equaliser: 6,
      reverberation: 0.1,
      noise: 0.2,
      timeMasks: 0.1,
      bandMasks: 0.2,
      padding: 30,
    },
    frontEnd: { sliding: 'level', text: {} },
  },
  keywords: {
    title: 'Keywords',
    description: 'Learns a few words from one label a recording, and detects them in running sound.',
    hidden: Array<number>(4).fill(96),
    graph: (hidden, streams) =>
      residual(streams, hidden, 32, 9, 0.05).append('heard', 'slidingMax', { reach: 8 }).spot(),
    update: adamw(0.003, 0.2),
    schedule: { ...cosine('auto'), warmup: 0.15, finish: 0.5 },
    batching: { batchSize: 1024 },
    augmentation: {
      speed: 0.15,
      tempo: 0.2,
      trim: 0.2,
      contrast: 0.2,
      gain: 10,
      equaliser: 12,
      reverberation: 0.2,
      noise: 0.6,
      leastSnr: 5,
      timeMasks: 0.05,
      bandMasks: 0.1,
      padding: 25,
      negatives: 2.5,
      crop: 150,
    },
    frontEnd: { sliding: 'level' },
  },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof TABLE;
export const PRESETS: Readonly<Record<PresetName, Preset>> = TABLE;
const DEFAULT_PRESET: PresetName = 'quick';
export const DEFAULT_HIDDEN = PRESETS[DEFAULT_PRESET].hidden;

/** The one that the labels choose. */
export function presetFor(task: Task): PresetName {
  return ({ frames: DEFAULT_PRESET, keywords: 'keywords', transcripts: 'recogniser' } as const)[task];
}

export function taskOfPreset(name: PresetName): Task {
  return PRESETS[name].frontEnd?.text ? 'transcripts' : name === 'keywords' ? 'keywords' : 'frames';
}

/** What a preset says of the labels, which bears on how files are sorted. */
export function withLabelsFor(name: PresetName | undefined, frontEnd: FrontEnd): FrontEnd {
  return name && PRESETS[name].frontEnd?.text ? { text: textSchema.parse({}), ...frontEnd } : frontEnd;
}

export function isPreset(name: string): name is PresetName {
  return Object.hasOwn(PRESETS, name);
}

/** The names of the data's feature streams. */
export function streamsOf({ files }: DataConfig): string[] {
  const names = new Set(files.filter(({ role }) => role === 'features').map(({ stream }) => stream));
  return names.size > 0 ? [...names] : [MAIN_STREAM];
}

/** The project with a preset's graph, update rule, schedule and augmentation, fitted to its data. */
export function withPreset(
  project: Pick<Project, 'data'> & Partial<Project>,
  name: PresetName,
  hidden = PRESETS[name].hidden,
): Project {
  const { graph, update, schedule, augmentation = {}, frontEnd: own } = PRESETS[name];
  const batching = { ...project.batching, ...PRESETS[name].batching };
  const { audio, text = own?.text } = project.frontEnd ?? {};
  const frontEnd = own
    ? { ...project.frontEnd, sliding: own.sliding, audio: { ...audio, ...FILTERBANKS }, text }
    : project.frontEnd;
  const network = {
    graph: graph(hidden, streamsOf(project.data)),
    update,
    schedule,
    batching,
    augmentation,
    frontEnd,
    start: {},
  };
  return parseProject({ ...project, version: PROJECT_VERSION, ...network }, `The preset "${name}"`);
}

/** The default preset on the demo corpus. */
export function defaultProject(): Project {
  return withPreset({ name: 'Demo', data: DEMO_DATA }, DEFAULT_PRESET);
}
