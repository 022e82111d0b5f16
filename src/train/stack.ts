import { blockOptions, type BlockName, type BlockSettings } from '../network/blocks.ts';
import type { Graph, Layer } from '../network/graph.ts';

export interface StackStyle {
  readonly activation: Layer['type'];
  /** After each activation. */
  readonly dropout?: number;
  /** On the normalised features. */
  readonly inputDropout?: number;
  /** Options for the Features layers. */
  readonly splice?: Layer['options'];
}

/** Builds a chain of layers on spliced and normalised features. */
export class Stack {
  readonly #layers: Layer[];
  readonly #style: StackStyle;
  #depth = 0;

  constructor(streams: readonly string[], style: StackStyle) {
    this.#style = style;
    this.#layers = streams.map((stream, i) => {
      const id = streams.length === 1 ? 'features' : `features${i}`;
      return { id, type: 'features', inputs: [], options: { stream, ...style.splice } };
    });
    if (streams.length > 1) {
      const inputs = this.#layers.map(({ id }) => id);
      this.#layers.push({ id: 'join', type: 'concat', inputs, options: { inputs: inputs.length } });
    }
    this.append('centre', 'bias').append('scale', 'window');
    if (style.inputDropout) this.append('noise', 'dropout', { rate: style.inputDropout });
  }

  /** The id of the last layer so far. */
  get top(): string {
    return this.#layers[this.#layers.length - 1].id;
  }

  append(id: string, type: Layer['type'], options: Layer['options'] = {}): this {
    this.#layers.push({ id, type, inputs: [this.top], options });
    return this;
  }

  hidden(widths: readonly number[]): this {
    const { activation, dropout } = this.#style;
    for (const width of widths) {
      const i = this.#depth++;
      this.append(`affine${i}`, 'affine', { width }).append(`${activation}${i}`, activation);
      if (dropout) this.append(`dropout${i}`, 'dropout', { rate: dropout });
    }
    return this;
  }

  /** A block for each width. Neighbours of one width are one nested graph, with a repeat count. */
  blocks(
    name: BlockName,
    widths: readonly number[],
    settings: Omit<BlockSettings, 'width' | 'repeat'>,
  ): this {
    for (let first = 0, end = 0; first < widths.length; first = end) {
      const width = widths[first];
      while (widths[end] === width) end++;
      const id = `${name}${this.#depth++}`;
      if (first > 0) this.append(`${id}_input`, 'affine', { width });
      this.append(id, 'graph', blockOptions(name, id, { ...settings, width, repeat: end - first }));
    }
    return this;
  }

  /** Ends the chain with a score for each class, and their cross entropy. */
  classify(): Graph {
    const { top: scores } = this.append(`affine${this.#depth}`, 'affine', { width: 'classes' });
    return {
      layers: [
        ...this.#layers,
        { id: 'labels', type: 'labels', inputs: [], options: {} },
        { id: 'loss', type: 'softmaxCe', inputs: [scores, 'labels'], options: {} },
      ],
    };
  }
}
