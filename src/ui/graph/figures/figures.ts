// The figures that a layer has: its costs, which follow from the graph, and its signals, which are measured.
import { useMemo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { type Costs, costsOf } from '../../../analysis/costs.ts';
import type { LayerFigures } from '../../../analysis/probe.ts';
import { sum } from '../../../base/lists.ts';
import { formatBytes, formatCount, formatPercent } from '../../../base/units.ts';
import { useProject } from '../../project/store.ts';
import { type ShownAnalysis, withCopies } from '../model/analysis.ts';
import type { Box } from '../model/view.ts';
import { useAnalysis } from '../store.ts';

export interface Figure<Source> {
  readonly title: string;
  readonly help: string;
  /** Nothing if the layer has no such figure. */
  text(source: Source): string | false;
}

const UNITS = ['', 'k', 'M', 'G', 'T'];

export function formatFlops(flops: number): string {
  const power = Math.floor(Math.log10(Math.max(flops, 1)) / 3);
  return `${Number((flops / 1000 ** power).toPrecision(3))} ${UNITS[power]}FLOP`;
}

/** To two or three digits. */
export function formatValue(value: number): string {
  const size = Math.abs(value);
  const text =
    size !== 0 && (size < 0.01 || size >= 1000)
      ? value.toExponential(1)
      : value.toPrecision(size < 1 ? 2 : 3);
  return text.replaceAll('-', '−');
}

export const COSTS = {
  parameters: {
    title: 'Parameters',
    help: 'Weights and biases. Tied ones count once.',
    text: ({ parameters }) => parameters > 0 && formatCount(parameters),
  },
  flops: {
    title: 'FLOPs',
    help: 'In the forward pass, for one frame.',
    text: ({ flops }) => flops > 0 && formatFlops(flops),
  },
  memory: {
    title: 'Memory',
    help: "In training: the parameters, the update rule's state, and a batch of outputs and gradients.",
    text: ({ bytes }) => bytes > 0 && formatBytes(bytes),
  },
} satisfies Record<string, Figure<Costs>>;

export const SIGNALS = {
  time: {
    title: 'Time',
    help: 'In one training step. A layer that is fused into another has none of its own.',
    text: ({ seconds = 0 }) => seconds > 0 && `${formatValue(seconds * 1000)} ms`,
  },
  activation: {
    title: 'Activation',
    help: "The output's mean and standard deviation, on a fixed batch.",
    text: ({ mean, deviation }) =>
      mean !== undefined && `${mean.toFixed(2).replace('-', '−')} ± ${formatValue(deviation!)}`,
  },
  saturation: {
    title: 'Saturation',
    help: 'The share of outputs at which the activation is flat.',
    text: ({ saturation }) => saturation !== undefined && formatPercent(saturation, 1),
  },
  gradient: {
    title: 'Gradient',
    help: 'The root mean square of the gradient at the output.',
    text: ({ gradient }) => gradient !== undefined && formatValue(gradient),
  },
} satisfies Record<string, Figure<LayerFigures>>;

export type FigureName = keyof typeof COSTS | keyof typeof SIGNALS;

export function isSignal(name: FigureName | undefined): name is keyof typeof SIGNALS {
  return name !== undefined && name in SIGNALS;
}

/** Of these plain layers and their copies together. Nothing while the width of one is unknown. */
export function useCosts(ids: readonly string[]): Costs | undefined {
  const analysis = useAnalysis();
  const settings = useProject(useShallow(({ update, batching }) => ({ update, batching })));
  return useMemo(() => {
    const resolved = withCopies(ids, analysis).map((id) => analysis.layers.get(id));
    return resolved.every((layer) => layer !== undefined) ? costsOf(resolved, settings) : undefined;
  }, [ids, analysis, settings]);
}

/** A box has the time of all its layers and their copies, and the signals of its first output. */
export function signalsOf(
  { layers, sources }: Pick<Box, 'layers' | 'sources'>,
  measured: ReadonlyMap<string, LayerFigures>,
  analysis: ShownAnalysis,
): LayerFigures {
  const seconds = sum(withCopies(layers, analysis).map((id) => measured.get(id)?.seconds ?? 0));
  return { ...measured.get(sources[0]), seconds };
}
