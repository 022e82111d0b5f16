import { sum } from '../../base/lists.ts';
import { formatCount } from '../../base/units.ts';
import { type Chain, type Component, weightsIn, widthsOf } from '../../formats/chain.ts';
import { readNnet2 } from '../../formats/kaldi/nnet2.ts';
import { listSafetensors } from '../../formats/safetensors/safetensors.ts';
import type { InputFile } from '../importer.ts';
import type { Facts } from './facts.ts';

export function chainFacts(chain: Chain): Facts {
  if (chain.length === 0) return [['components', 'none']];
  const { inputs, outputs } = widthsOf(chain);
  return [
    ['inputs', formatCount(inputs)],
    ['outputs', formatCount(outputs)],
    ['weights', formatCount(weightsIn(chain))],
    ...chain.map((part) => [part.name, `${part.inputs} → ${part.outputs}${detailOf(part)}`] as const),
  ];
}

export async function nnet2Facts(file: InputFile): Promise<Facts> {
  const { chain, priors } = await readNnet2(file);
  return [['priors', priors ? formatCount(priors.length) : 'none'], ...chainFacts(chain)];
}

export async function tensorFacts(file: InputFile): Promise<Facts> {
  const { tensors } = await listSafetensors(file);
  return [
    ['tensors', formatCount(tensors.length)],
    [
      'values',
      formatCount(sum(tensors.map(({ shape }) => shape.reduce((product, size) => product * size, 1)))),
    ],
    ...tensors.map(
      ({ name, dtype, shape }) => [name, `${dtype}, ${shape.join(' × ') || 'one value'}`] as const,
    ),
  ];
}

function detailOf(component: Component): string {
  if (component.kind === 'splice') return `, frames ${component.offsets.join(' ')}`;
  if (component.kind === 'parallel') return `, ${component.branches.length} branches`;
  return component.kind === 'affine' && component.blocks > 1 ? `, ${component.blocks} blocks` : '';
}
