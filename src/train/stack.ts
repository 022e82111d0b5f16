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

const LABELS: Layer = { id: 'labels', type: 'labels', inputs: [], options: {} };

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
    return this.#scores().#withSoftmaxCe([LABELS]);
  }

  /** Ends it with a score for each token, and CTC. */
  spell(): Graph {
    return { layers: this.#scores().append('loss', 'ctc').#layers };
  }

  /** Ends it with the highest that each word's score rises over that of no word, anywhere in the utterance. */
  spot(): Graph {
    const targets: Layer = { id: 'targets', type: 'pooling', inputs: [LABELS.id], options: {} };
    return this.#scores()
      .append('margin', 'margin')
      .append('peak', 'pooling', { statistic: 'max' })
      .#withSoftmaxCe([LABELS, targets], { smoothing: 0.02 });
  }

  #scores(): this {
    return this.append(`affine${this.#depth}`, 'affine', { width: 'classes' });
  }

  #withSoftmaxCe(targets: readonly Layer[], options = {}): Graph {
    const loss: Layer = {
      id: 'loss',
      type: 'softmaxCe',
      inputs: [this.top, targets.at(-1)!.id],
      options,
    };
    return { layers: [...this.#layers, ...structuredClone(targets), loss] };
  }
}
