// NERV's layer classes, and what each asks of its ports.
import type { Layer } from '../../network/graph.ts';

export interface LayerClass {
  readonly type: Layer['type'];
  /** The keys of its parameters. */
  readonly parameters: readonly string[];
  /** The keys of its config, besides `dim_in` and `dim_out`. */
  readonly options: readonly string[];
  /** What its widths must be, in words. */
  readonly needs: string;
  fits(inputs: readonly number[], outputs: readonly number[], compressed: boolean): boolean;
}

const elementwise = (type: Layer['type'], ...parameters: string[]): LayerClass => ({
  type,
  parameters,
  options: [],
  needs: 'one input and one output of the same width',
  fits: (inputs, outputs) => inputs.length === 1 && outputs.length === 1 && inputs[0] === outputs[0],
});

const isCriterionOutput = (outputs: readonly number[]): boolean => ['', '1'].includes(outputs.join());

export const LAYER_CLASSES: ReadonlyMap<string, LayerClass> = new Map<string, LayerClass>(
  Object.entries({
    'nerv.AffineLayer': {
      type: 'affine',
      parameters: ['ltp', 'bp'],
      options: ['direct_update'],
      needs: 'one input and one output',
      fits: (inputs, outputs) => inputs.length === 1 && outputs.length === 1,
    },
    'nerv.BiasLayer': elementwise('bias', 'bias'),
    'nerv.WindowLayer': elementwise('window', 'window'),
    'nerv.SigmoidLayer': elementwise('sigmoid'),
    'nerv.SoftmaxLayer': elementwise('softmax'),
    'nerv.CombinerLayer': {
      type: 'combiner',
      parameters: [],
      options: ['lambda'],
      needs: 'inputs and outputs that all have one width',
      fits: (inputs, outputs) =>
        inputs.length * outputs.length > 0 && new Set([...inputs, ...outputs]).size === 1,
    },
    'nerv.SoftmaxCELayer': {
      type: 'softmaxCe',
      parameters: [],
      options: ['compressed'],
      needs: 'two inputs, the second as wide as the first or, if compressed, 1 wide, and dim_out = {} or {1}',
      fits: (inputs, outputs, compressed) =>
        inputs.length === 2 && inputs[1] === (compressed ? 1 : inputs[0]) && isCriterionOutput(outputs),
    },
    'nerv.MSELayer': {
      type: 'mse',
      parameters: [],
      options: [],
      needs: 'two inputs of one width, and dim_out = {} or {1}',
      fits: (inputs, outputs) => inputs.length === 2 && inputs[0] === inputs[1] && isCriterionOutput(outputs),
    },
    'nerv.DAGLayer': {
      type: 'graph',
      parameters: [],
      options: ['sub_layers', 'connections'],
      needs: 'at least one input',
      fits: (inputs) => inputs.length > 0,
    },
  } satisfies Record<string, LayerClass>),
);
