// One of our models as a chain of components, with its splice first.
import { UserError } from '../base/errors.ts';
import { range, sum } from '../base/lists.ts';
import { type Chain, type Component, type ComponentOf, MAX_COMPONENTS, widthsOf } from '../formats/chain.ts';
import { placeRows, placeValues } from '../formats/rearrange.ts';
import type { Model } from '../inference/model.ts';
import { type ChainTarget, componentsOf } from './components.ts';
import { columnsOf, offsetsOf, selection } from './hoist.ts';
import { inputOf, layersFor } from './layer-values.ts';

/** Throws a `UserError` that names a layer which the target cannot hold. */
export function chainOf(whole: Model, target: ChainTarget): Chain {
  const format = target.name;
  const { model, layers } = layersFor(whole, 'posterior');
  const inputs = layers.filter(({ layer }) => layer.type === 'features').map(inputOf);
  const [first] = inputs;
  const other = inputs.find(({ stream }) => stream !== first.stream);
  if (other) {
    throw new UserError(
      `${format} has one input, but layers "${first.name}" and "${other.name}" read different streams. ` +
        'Export the model as .nerv, .onnx or .safetensors.',
    );
  }
  const offsets = offsetsOf(inputs.flatMap(({ picks }) => picks)).sort((a, b) => a - b);
  const width = first.streamWidth * offsets.length;
  const chains = new Map<string, Chain>();
  for (const resolved of layers) {
    const { id, inputs: sources } = resolved.layer;
    const input = inputs.find(({ name }) => name === id);
    const chain = input
      ? selection(id, width, columnsOf(input.picks, offsets, input.streamWidth))
      : [
          ...joined(
            id,
            sources.map((name) => chains.get(name)!),
            width,
          ),
          ...componentsOf(resolved, model, target),
        ];
    if (sizeOf(chain) > MAX_COMPONENTS)
      throw new UserError(
        `${format} would need over ${MAX_COMPONENTS} components for the branches up to layer "${id}".`,
      );
    chains.set(id, chain);
  }
  const body = withoutPermutations(chains.get(layers.at(-1)!.layer.id)!);
  const splice: Component = {
    kind: 'splice',
    name: first.name,
    offsets,
    inputs: first.streamWidth,
    outputs: width,
  };
  return offsets.length === 1 && offsets[0] === 0 && body.length > 0 ? body : [splice, ...body];
}

/** The outputs of chains side by side: what they start with is computed once, then copied for each. */
function joined(name: string, chains: readonly Chain[], inputs: number): Chain {
  const [first] = chains;
  if (chains.length === 1) return first;
  let common = 0;
  while (common < first.length && chains.every((chain) => chain[common] === first[common])) common++;
  const width = first[common - 1]?.outputs ?? inputs;
  const all: Component = { kind: 'select', name, columns: range(width), inputs: width, outputs: width };
  const branches = chains.map((chain) =>
    chain.length > common ? withoutPermutations(chain.slice(common)) : [all],
  );
  const outputs = sum(branches.map((branch) => widthsOf(branch).outputs));
  return [
    ...first.slice(0, common),
    ...selection(
      name,
      width,
      chains.flatMap(() => all.columns),
    ),
    { kind: 'parallel', name, branches, inputs: chains.length * width, outputs },
  ];
}

function sizeOf(chain: Chain): number {
  return sum(chain.map((part) => 1 + (part.kind === 'parallel' ? sum(part.branches.map(sizeOf)) : 0)));
}

/** Where only shifts and scales lie between a permutation and an affine layer, permutes their values instead. */
function withoutPermutations(chain: Chain): Chain {
  const result = [...chain];
  for (let at = result.length - 1; at >= 0; at--) {
    const select = result[at];
    if (select.kind !== 'select' || !isPermutation(select)) continue;
    const end = result.findIndex(({ kind }, i) => i > at && kind !== 'shift' && kind !== 'scale');
    const affine = result[end];
    if (affine?.kind !== 'affine' || affine.blocks > 1) continue;
    const between = result.slice(at + 1, end) as ComponentOf<'shift' | 'scale'>[];
    const placement = { places: select.columns, width: select.inputs };
    const permuted = between.map((part) => ({ ...part, values: placeValues(part.values, placement) }));
    result.splice(at, end + 1 - at, ...permuted, {
      ...affine,
      weights: placeRows(affine.weights, placement),
    });
  }
  return result;
}

function isPermutation({ columns, inputs }: ComponentOf<'select'>): boolean {
  return columns.length === inputs && new Set(columns).size === inputs;
}
