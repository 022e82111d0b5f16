// Our layers as NERV's.
import { UserError } from '../../../base/errors.ts';
import { type Matrix, rowOf, zeros } from '../../../base/matrix.ts';
import type { Chunk, ChunkType } from '../../../formats/nerv/chunk.ts';
import {
  blockDiagonal,
  MAX_DENSE_VALUES,
  type Placement,
  placeRows,
  placeValues,
  tiled,
} from '../../../formats/rearrange.ts';
import { type Model, shapeOf } from '../../../inference/model.ts';
import { type ResolvedLayer, resolveNetwork } from '../../../network/analyse.ts';
import { features, splicePicks } from '../../../network/layers/features.ts';
import { Names, type Node, type Source } from './nodes.ts';

/** One TNetReader. */
export interface Input {
  readonly stream: string;
  readonly context: number;
  readonly spliced: Source;
  /** The end of its global transform. */
  transformed: Source;
  /** What the network sees of it. */
  slot: Source;
}

interface Signal {
  readonly source: Source;
  /** Present while the columns are not where ours are. */
  readonly placement?: Placement;
  /** Present while the signal may still go on within that reader's transform. */
  readonly input?: Input;
}

/** The options of softmaxes, combiners and criteria. */
interface Options {
  readonly blocks?: readonly number[];
  readonly lambda?: readonly number[];
  readonly weight?: number;
}

export class Translation {
  readonly names: Names;
  readonly inputs: Input[] = [];
  readonly chunks: Chunk[] = [];
  readonly criteria: { readonly node: Node; readonly weight: number }[] = [];
  /** Why training in NERV would differ from training here. */
  readonly differences: string[] = [];
  labels?: Source;
  /** What an `output` layer marks. */
  output?: Source;
  /** Whether the model's own chunks will not do. */
  rewritten = false;
  readonly #model: Model;
  readonly #signals = new Map<string, Signal>();
  readonly #readers = new Map<string, number>();
  readonly #parameterIds = new Names();

  constructor(model: Model) {
    const network = resolveNetwork(model.graph, shapeOf(model));
    this.#model = model;
    this.names = new Names(network.map(({ layer }) => layer.id));
    for (const id of network.flatMap(({ layer }) => layer.inputs))
      this.#readers.set(id, (this.#readers.get(id) ?? 0) + 1);
    for (const resolved of network) {
      const signal = this.#translate(resolved);
      if (signal) this.#signals.set(resolved.layer.id, signal);
    }
  }

  #translate(resolved: ResolvedLayer): Signal | undefined {
    const { id, type, inputs } = resolved.layer;
    const { blocks, lambda, weight = 1 } = resolved.shape.options as Options;
    const { width } = resolved;
    switch (type) {
      case 'features':
        return this.#features(resolved);
      case 'labels':
        return { source: (this.labels ??= { id, width: 1 }) };
      case 'dropout':
        this.differences.push(`the dropout "${id}" is left out`);
        return this.#outside(inputs[0]);
      case 'bias':
      case 'window':
      case 'sigmoid':
        return this.#elementwise(resolved);
      case 'affine':
      case 'sharedAffine':
        return this.#affine(resolved);
      case 'combiner':
        return { source: { id, type, width, inputs: this.#inOrder(resolved), config: { lambda } } as Node };
      case 'softmax':
        if (blocks!.length > 1) throw lacking(id, 'a softmax in blocks');
        return { source: { id, type, width, inputs: this.#inOrder(resolved) } as Node };
      case 'softmaxCe':
      case 'mse': {
        if (resolved.layer.options.smoothing) throw lacking(id, 'label smoothing');
        const sources = this.#inOrder(resolved);
        if (sources[1] !== this.labels && sources[1].width !== sources[0].width)
          throw lacking(id, 'targets narrower than the scores');
        const config = sources[1] === this.labels ? { compressed: true } : undefined;
        return void this.criteria.push({ node: { id, type, width: 1, inputs: sources, config }, weight });
      }
      case 'output':
        return void (this.output ??= this.#inOrder(resolved)[0]);
      default:
        throw lacking(id, `${resolved.definition.title} layers`);
    }
  }

  #features({ layer: { id }, shape }: ResolvedLayer): Signal {
    const options = features.options.parse(shape.options);
    const { stream, left, right, constantColumns } = options;
    const columns = this.#model.streams.find(({ name }) => name === stream)!.width;
    const context = Math.max(left, right);
    const width = columns * (2 * context + 1);
    const places = splicePicks(options, columns).map(
      ({ offset, column }) => column * (2 * context + 1) + offset + context,
    );
    if (left !== right || (constantColumns > 0 && context > 0)) {
      this.differences.push(
        `"${id}" reads only some of the spliced columns, and the zero weights of the others would be trained`,
      );
    }
    const spliced = { id, width };
    const input = { stream, context, spliced, transformed: spliced, slot: spliced };
    this.inputs.push(input);
    const isInOrder = places.length === width && places.every((place, i) => place === i);
    return { source: spliced, placement: isInOrder ? undefined : { places, width }, input };
  }

  #elementwise(resolved: ResolvedLayer): Signal {
    const { id, type } = resolved.layer;
    const signal = this.#inputOf(resolved, true);
    const { source, placement } = signal;
    const parameters = resolved.parameters.map(({ key, id: own }) => {
      const matrix = this.#model.parameters.get(own)!;
      const placed = placement ? rowOf(placeValues(matrix.data, placement)) : matrix;
      return [key, this.#chunk(own, 'nerv.MatrixParam', placed)];
    });
    const node = {
      id,
      type,
      width: source.width,
      inputs: [source],
      parameters: Object.fromEntries(parameters),
    };
    return extended(signal, node, placement);
  }

  #affine(resolved: ResolvedLayer): Signal {
    const { id } = resolved.layer;
    const { width } = resolved;
    const [weights, bias] = resolved.parameters;
    const { blocks = 1 } = weights;
    const frozen = resolved.parameters.every(({ rate }) => rate === 0);
    const signal = this.#inputOf(resolved, frozen);
    const { source, placement, input } = signal;
    if (source.width * width > MAX_DENSE_VALUES)
      throw lacking(id, `shared blocks, and their ${source.width} × ${width} matrix is too large`);
    let ltp = this.#model.parameters.get(weights.id)!;
    let bp = bias ? this.#model.parameters.get(bias.id)! : zeros(1, width / blocks);
    if (blocks > 1) [ltp, bp] = [blockDiagonal(ltp, blocks), rowOf(tiled(bp.data, blocks))];
    if (placement) ltp = placeRows(ltp, placement);

    if (!input) this.differences.push(...trainingDifferences(resolved));
    const parameters = {
      ltp: this.#chunk(weights.id, 'nerv.LinearTransParam', ltp),
      bp: this.#chunk(bias?.id ?? `${id}_bp`, 'nerv.BiasParam', bp),
    };
    return extended(signal, { id, type: 'affine', width, inputs: [source], parameters });
  }

  /** A layer that is not trained joins the global transform before it, unless another layer reads that too. */
  #inputOf(resolved: ResolvedLayer, isFixed: boolean): Signal {
    const [from] = resolved.layer.inputs;
    const signal = isFixed && this.#readers.get(from) === 1 ? this.#signals.get(from)! : this.#outside(from);
    if (signal.source === this.labels) throw labelsMisused(resolved);
    return signal;
  }

  /** A signal as the network sees it: a global transform ends in its reader's slot. */
  #outside(id: string): Signal {
    const { source, placement, input } = this.#signals.get(id)!;
    return { source: input?.slot ?? source, placement };
  }

  #inOrder(resolved: ResolvedLayer): Source[] {
    const { id, type, inputs } = resolved.layer;
    return inputs.map((from, port) => {
      const { source, placement } = this.#outside(from);
      if (source === this.labels && (type !== 'softmaxCe' || port !== 1)) throw labelsMisused(resolved);
      if (placement)
        throw lacking(id, 'this way of splicing, and no affine layer comes between to take it up');
      return source;
    });
  }

  /** NERV cannot save a parameter of two layers, so a second user gets a copy. */
  #chunk(own: string, type: ChunkType, matrix: Matrix): Chunk {
    const id = this.#parameterIds.fresh(own);
    if (id !== own && type === 'nerv.LinearTransParam')
      this.differences.push(`the layers that share "${own}" each get a copy`);
    this.rewritten ||= matrix !== this.#model.parameters.get(id);
    this.chunks.push({ id, type, matrix });
    return this.chunks.at(-1)!;
  }
}

function trainingDifferences({ layer, parameters }: ResolvedLayer): string[] {
  const [{ blocks = 1 }, bias] = parameters;
  const frozen = parameters.every(({ rate }) => rate === 0);
  const traits = {
    'is frozen': frozen,
    'has a rate factor': !frozen && parameters.some(({ rate }) => rate !== 1),
    'has no bias': !bias,
    'shares one matrix among blocks': blocks > 1,
  };
  return Object.entries(traits).flatMap(([trait, holds]) =>
    holds ? `"${layer.id}" ${trait}, but would be trained as a plain affine layer` : [],
  );
}

function extended({ input }: Signal, node: Node, placement?: Placement): Signal {
  if (input) Object.assign(input, { transformed: node, slot: { id: input.spliced.id, width: node.width } });
  return { source: node, placement, input };
}

function labelsMisused({ layer }: ResolvedLayer): UserError {
  return lacking(layer.id, 'a way to give labels to any layer but a SoftmaxCE');
}

export function lacking(id: string, what: string): UserError {
  return new UserError(
    `Layer "${id}" cannot go into a recipe: NERV lacks ${what}. The .nerv, .onnx and .safetensors formats hold it.`,
  );
}
