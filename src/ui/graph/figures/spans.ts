// Where a signal lies in time, in words.
import { counted } from '../../../base/units.ts';
import { isTemporal, type Analysis } from '../../../network/analyse.ts';
import { rateName, type Span } from '../../../network/definition.ts';
import type { Wire } from '../layout/wires.ts';
import type { Figure } from './figures.ts';

const inFrames = (frames: number): string => (frames === Infinity ? 'unlimited' : counted(frames, 'frame'));

export const REACH = {
  context: {
    title: 'Context',
    help: 'How far before a frame the features bear on its output.',
    text: ({ left }) => inFrames(left),
  },
  lookAhead: {
    title: 'Look-ahead',
    help: 'How far after it they do, and so how long a live output has to wait.',
    text: ({ right }) => inFrames(right),
  },
} satisfies Record<string, Figure<Omit<Span, 'stride'>>>;

export const SPAN = {
  rate: { title: 'Frame rate', help: 'Of the output.', text: ({ stride }) => shortRate(stride) },
  ...REACH,
} satisfies Record<string, Figure<Span>>;

/** What is written at a connection. */
export type SignalLabel = {
  readonly width?: number;
  /** Only in a graph that looks along time: in any other, all have a row for every frame. */
  readonly rate?: { readonly text: string; readonly help: string };
};

export type Labeller = (wire: Wire) => SignalLabel;

export function labeller({ layers }: Analysis): Labeller {
  const hasRates = isTemporal([...layers.values()]);
  return ({ from, to, inlet }) => {
    const { width, span } = layers.get(from.sources[from.outlets.indexOf(to.inlets[inlet].signal)]) ?? {};
    return {
      width,
      rate: hasRates && span ? { text: shortRate(span.stride), help: rateName(span.stride) } : undefined,
    };
  };
}

/** Rows to frames. */
function shortRate(stride: number): string {
  return `1/${stride === Infinity ? 'utt' : stride}`;
}
