// The graphs of an exported recipe: a transform for each reader, one for training and one for decoding.
import { type Dag, dagOf, isNode, type Node, type Source, upstreamOf } from './nodes.ts';
import { type Input, lacking, type Translation } from './translate.ts';

export interface Networks {
  readonly readers: readonly (Input & { readonly transform: Dag })[];
  readonly labels?: Source;
  /** Those that decoding needs come first. */
  readonly order: readonly Source[];
  readonly training?: Dag;
  readonly decoding: Dag;
  readonly criteria: readonly Node[];
}

export function networksOf({ inputs, labels, criteria, output, names }: Translation): Networks {
  const nodes = criteria.map(({ node }) => node);
  const scores = nodes.find(({ type }) => type === 'softmaxCe')?.inputs[0];
  const posterior: Node | undefined = scores && {
    id: names.fresh('posterior'),
    type: 'softmax',
    width: scores.width,
    inputs: [scores],
  };
  const decoded = output ?? posterior ?? nodes[0].inputs[0];
  const lambda = criteria.map(({ weight }) => weight);
  const loss: Node | undefined =
    nodes.length > 1 || lambda.some((weight) => weight !== 1)
      ? { id: names.fresh('total'), type: 'combiner', width: 1, inputs: nodes, config: { lambda } }
      : nodes[0];

  const slotsOf = (end: Source): Source[] => upstreamOf(end).filter((source) => !isNode(source));
  const trained = loss ? slotsOf(loss) : [];
  const needed = slotsOf(decoded);
  const order = [...new Set([...needed, ...trained])];
  const unread = loss && needed.find((slot) => !trained.includes(slot));
  if (unread) throw lacking(unread.id, 'a way to read features that training does not');
  return {
    readers: inputs.map((input) => ({
      ...input,
      transform: dagOf(
        names.fresh(`${input.spliced.id}_transform`),
        [input.spliced],
        input.transformed,
        names,
      ),
    })),
    labels,
    order,
    training: loss && dagOf(names.fresh('train_net'), order, loss, names),
    decoding: dagOf(names.fresh('decode_net'), needed, decoded, names),
    criteria: nodes,
  };
}
