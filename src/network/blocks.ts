// Ready-made nested graphs. Each keeps its input's width and frame rate, so that it can be repeated.
import type { Layer } from './graph.ts';
import { MAX_HEAD_SIZE } from './layers/attention.ts';
import { GRAPH_INPUT } from './layers/graph.ts';

export interface BlockSettings {
  /** Of the block's input and output. */
  readonly width: number;
  readonly repeat?: number;
  readonly dropout?: number;
  /** Of a depthwise convolution. */
  readonly kernel?: number;
  /** For TDNN-F, the distance between the two rows that each factor reads. */
  readonly dilation?: number;
  /** The rows on either side that attention sees. */
  readonly window?: number | 'all';
}

type Part = [name: string, type: Layer['type'], options?: Layer['options']];

/** The layers within a block, whose ids all start with its own. */
class Inside {
  readonly layers: Layer[] = [];
  top = `${GRAPH_INPUT}[1]`;
  readonly #id: string;

  constructor(id: string) {
    this.#id = id;
  }

  chain(...parts: Part[]): this {
    for (const [name, type, options = {}] of parts) this.#add(name, type, [this.top], options);
    return this;
  }

  /** The weighted sum of what went into the parts and what comes out. */
  bypass(name: string, lambda: [number, number], ...parts: Part[]): this {
    const input = this.top;
    this.chain(...parts).#add(name, 'combiner', [input, this.top], { lambda });
    return this;
  }

  #add(name: string, type: Layer['type'], inputs: string[], options: Layer['options']): void {
    this.top = `${this.#id}_${name}`;
    this.layers.push({ id: this.top, type, inputs, options });
  }
}

interface Block {
  readonly title: string;
  readonly help: string;
  build(inside: Inside, settings: BlockSettings): Inside;
}

function feedForward(inside: Inside, name: string, { width, dropout: rate = 0.1 }: BlockSettings): Inside {
  return inside.bypass(
    `${name}_sum`,
    [1, 0.5],
    [`${name}_norm`, 'layerNorm'],
    [`${name}_up`, 'affine', { width: 4 * width }],
    [`${name}_swish`, 'swish'],
    [`${name}_down`, 'affine', { width }],
    [`${name}_dropout`, 'dropout', { rate }],
  );
}

export const BLOCKS = {
  residual: {
    title: 'Residual block',
    help: 'x + a depthwise convolution, layer norm, and two affine layers with GELU between.',
    build: (inside, { width, dropout: rate = 0.1, kernel = 11 }) =>
      inside.bypass(
        'sum',
        [1, 1],
        ['filter', 'depthwise', { kernel }],
        ['norm', 'layerNorm'],
        ['up', 'affine', { width: 2 * width }],
        ['gelu', 'gelu'],
        ['down', 'affine', { width }],
        ['dropout', 'dropout', { rate }],
      ),
  },
  tdnnf: {
    title: 'TDNN-F block',
    help: "0.66 x + a convolution in two factors, ReLU and batch norm. Unlike Kaldi's, the narrow factor is not kept semi-orthogonal.",
    build: (inside, { width, dropout: rate = 0.1, dilation = 3 }) =>
      inside.bypass(
        'sum',
        [0.66, 1],
        ['narrow', 'convolution', { width: Math.ceil(width / 4), offsets: [-dilation, 0], bias: false }],
        ['wide', 'convolution', { width, offsets: [0, dilation] }],
        ['relu', 'relu'],
        ['norm', 'batchNorm'],
        ['dropout', 'dropout', { rate }],
      ),
  },
  conformer: {
    title: 'Conformer block',
    help: 'Self-attention and a gated convolution, between two halves of a feed-forward module.',
    build(inside, settings) {
      const { width, dropout: rate = 0.1, kernel = 15, window = 'all' } = settings;
      const heads = [4, 2, 1, 8, 16, 32].find(
        (count) => width % (4 * count) === 0 && width / count <= MAX_HEAD_SIZE,
      );
      feedForward(inside, 'ff1', settings)
        .bypass(
          'att_sum',
          [1, 1],
          ['att_norm', 'layerNorm'],
          ['att', 'attention', { heads, left: window, right: window }],
          ['att_dropout', 'dropout', { rate }],
        )
        .bypass(
          'conv_sum',
          [1, 1],
          ['conv_norm', 'layerNorm'],
          ['conv_up', 'affine', { width: 2 * width }],
          ['conv_glu', 'glu'],
          ['conv_filter', 'depthwise', { kernel, bias: false }],
          ['conv_batch_norm', 'batchNorm'],
          ['conv_swish', 'swish'],
          ['conv_down', 'affine', { width }],
          ['conv_dropout', 'dropout', { rate }],
        );
      return feedForward(inside, 'ff2', settings).chain(['norm', 'layerNorm']);
    },
  },
} satisfies Record<string, Block>;

export type BlockName = keyof typeof BLOCKS;

/** The options of the nested graph `id`. */
export function blockOptions(name: BlockName, id: string, settings: BlockSettings): Layer['options'] {
  const { layers, top } = BLOCKS[name].build(new Inside(id), settings);
  const { repeat = 1 } = settings;
  return { layers, outputs: [top], ...(repeat > 1 && { repeat }) };
}
