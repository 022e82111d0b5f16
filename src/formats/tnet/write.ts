import type { ByteSink } from '../../base/bytes.ts';
import { rowOf, transposed } from '../../base/matrix.ts';
import type { Chain, Component, ComponentOf } from '../chain.ts';
import { ChainOutput } from '../chain-output.ts';
import { transposition } from './transposition.ts';

/** Unlike TNet's own six digits, the nine written here lose no bit. After an error, discard the sink. */
export async function writeTnet(
  sink: ByteSink,
  chain: Chain,
  onProgress?: (share: number) => void,
): Promise<void> {
  const out = new ChainOutput(sink, chain, false, onProgress);
  await writeChain(out, chain);
  await out.flush();
}

async function writeChain(out: ChainOutput, chain: Chain): Promise<void> {
  for (const component of chain) await writeComponent(out, component);
}

async function writeComponent(out: ChainOutput, component: Component): Promise<void> {
  const head = (tag: string, rest = ''): void =>
    out.text(`<${tag}> ${component.outputs} ${component.inputs}\n${rest}`);
  switch (component.kind) {
    case 'affine':
      return writeAffine(out, component, head);
    case 'shift':
    case 'scale':
      head(component.kind === 'shift' ? 'bias' : 'window');
      return writeVector(out, component.values);
    case 'sigmoid':
    case 'log':
      return head(component.kind);
    case 'tanh':
      return writeChain(out, tanhFromSigmoid(component));
    case 'softmax':
      return component.sizes.length === 1 ? head('softmax') : head('blocksoftmax', integers(component.sizes));
    case 'splice':
      return head('expand', integers(component.offsets));
    case 'select': {
      const frames = transposedFrames(component);
      return frames
        ? head('transpose', `${frames}\n`)
        : head('copy', integers(component.columns.map((i) => i + 1)));
    }
    case 'parallel':
      head('blockarray', `${component.branches.length}\n`);
      for (const [i, branch] of component.branches.entries()) {
        out.text(`<block> ${i + 1}\n`);
        await writeChain(out, branch);
        out.text('<endblock>\n');
      }
      return;
    case 'dropout':
      return;
    default:
      throw new Error(`TNet has no ${component.kind}`);
  }
}

async function writeAffine(
  out: ChainOutput,
  { blocks, weights, bias, rate }: ComponentOf<'affine'>,
  head: (tag: string, rest?: string) => void,
): Promise<void> {
  const fixed = !bias && rate === 0;
  if (fixed) head('blocklinearity');
  else if (blocks > 1) head('sharedlinearity', `${blocks}\n`);
  else head('biasedlinearity');
  out.text(`m ${weights.cols} ${weights.rows}\n`);
  await out.values(transposed(weights));
  if (!fixed) await writeVector(out, bias ?? new Float32Array(weights.cols));
}

function writeVector(out: ChainOutput, data: Float32Array): Promise<void> {
  out.text(`v ${data.length}  `);
  return out.values(rowOf(data));
}

function integers(values: readonly number[]): string {
  return `v ${values.length}  ${values.join(' ')} \n`;
}

/** tanh x = 2σ(2x) − 1. */
function tanhFromSigmoid(tanh: Component): Chain {
  const all = (value: number): Float32Array => new Float32Array(tanh.inputs).fill(value);
  const doubling: Component = { ...tanh, kind: 'scale', values: all(2) };
  return [doubling, { ...tanh, kind: 'sigmoid' }, doubling, { ...tanh, kind: 'shift', values: all(-1) }];
}

/** The number of frames, if the selection is a `<transpose>`. */
function transposedFrames({ columns, inputs, outputs }: ComponentOf<'select'>): number | undefined {
  const frames = inputs / columns[1];
  if (inputs !== outputs || !Number.isInteger(frames)) return undefined;
  return transposition(inputs, frames).every((column, i) => column === columns[i]) ? frames : undefined;
}
