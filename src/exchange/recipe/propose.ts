// A .nerv file of NERV's own holds no graph. Shapes, types and names suggest one, which its user must confirm.
import { UserError } from '../../base/errors.ts';
import { range } from '../../base/lists.ts';
import { MAIN_STREAM } from '../../data/config.ts';
import type { ChunkHeader } from '../../formats/nerv/list.ts';
import type { DataShape } from '../../network/definition.ts';
import type { Graph, Layer } from '../../network/graph.ts';
import { MAX_CONTEXT } from '../../network/layers/features.ts';
import { type Guess, guessChain } from './guess-chain.ts';

/** It can be sent between threads. */
export interface Proposal {
  readonly graph: Graph;
  readonly shape: DataShape;
  /** The frames on each side that are proposed, and all that the input's width allows. */
  readonly context: number;
  readonly contexts: readonly number[];
  /** A line for each layer. */
  readonly steps: readonly string[];
  /** What is guessed, and what is left over. */
  readonly doubts: readonly string[];
}

/** A layer of the chain, and its line in the proposal. */
interface Link {
  readonly text: string;
  readonly layer: Omit<Layer, 'inputs'>;
}

/** The usual widths of a frame, likeliest first. */
const FRAME_WIDTHS = [39, 40, 120, 13, 36, 24, 23, 72, 80, 123];

/** `origin` names the files in messages. */
export function proposeGraph(headers: readonly ChunkHeader[], origin: string, context?: number): Proposal {
  const { transform, affines, unused } = guessChain(headers, origin);
  const width = affines[0].weights.rows;
  const contexts = range(MAX_CONTEXT + 1).filter((frames) => width % (2 * frames + 1) === 0);
  context ??= likeliestContext(width, contexts);
  if (!contexts.includes(context)) {
    throw new UserError(
      `${origin} takes ${width} inputs, which a context of ${context} cannot give. Choose one of ${contexts.join(', ')}.`,
    );
  }

  const frame = width / (2 * context + 1);
  const classes = affines.at(-1)!.weights.cols;
  const splice = { left: context, right: context, order: 'by-coefficient' };
  const links: Link[] = [
    {
      text: `Features: ${frame} columns, ${context} frames on each side, by coefficient`,
      layer: { id: 'features', type: 'features', options: splice },
    },
    ...transform.map(transformLink),
    ...affines.flatMap(affineLinks),
    { text: `Softmax over ${classes} classes`, layer: { id: 'loss', type: 'softmaxCe', options: {} } },
  ];
  const layers: Layer[] = links.map(({ layer }, i) => ({
    ...layer,
    inputs: i > 0 ? [links[i - 1].layer.id] : [],
  }));
  layers.at(-1)!.inputs.push('labels');
  layers.push({ id: 'labels', type: 'labels', inputs: [], options: {} });

  const doubts = [
    'The activations and the splicing are guesses: the files do not record them.',
    ...(transform.length === 0
      ? ['There is no global transform. If another file holds it, add that file.']
      : []),
    ...(unused.length > 0 ? [`Not used: ${unused.join(', ')}.`] : []),
  ];
  return {
    graph: { layers },
    shape: { streams: [{ name: MAIN_STREAM, width: frame }], classes },
    context,
    contexts,
    steps: links.map(({ text }) => text),
    doubts,
  };
}

function transformLink({ id, kind }: Guess['transform'][number], i: number): Link {
  return {
    text: `${kind === 'bias' ? 'Bias' : 'Window'}: ${id}`,
    layer: { id: `${kind}${i}`, type: kind, options: {}, parameters: { [kind]: id } },
  };
}

/** Each affine layer but the first has a sigmoid before it. */
function affineLinks({ weights, bias }: Guess['affines'][number], i: number): Link[] {
  const parameters = { ltp: weights.id, ...(bias && { bp: bias.id }) };
  const affine: Link = {
    text: `Affine ${weights.rows} → ${weights.cols}: ${Object.values(parameters).join(', ')}`,
    layer: {
      id: `affine${i}`,
      type: 'affine',
      options: { width: weights.cols, bias: Boolean(bias) },
      parameters,
    },
  };
  return i === 0
    ? [affine]
    : [{ text: 'Sigmoid', layer: { id: `sigmoid${i - 1}`, type: 'sigmoid', options: {} } }, affine];
}

function likeliestContext(width: number, contexts: readonly number[]): number {
  const usual = FRAME_WIDTHS.flatMap((frame) =>
    contexts.filter((context) => frame * (2 * context + 1) === width),
  );
  return usual[0] ?? contexts.findLast((context) => context <= 7)!;
}
