import type { ByteSink } from '../../base/bytes.ts';
import { type Matrix, transposed } from '../../base/matrix.ts';
import { type Chain, type Component, type ComponentOf, requireDense } from '../chain.ts';
import { ChainOutput } from '../chain-output.ts';
import { blockDiagonal, tiled } from '../rearrange.ts';
import { partsOf } from './nnet1-lstm.ts';

/** After an error, discard the sink. */
export async function writeNnet1(
  sink: ByteSink,
  chain: Chain,
  binary: boolean,
  onProgress?: (share: number) => void,
): Promise<void> {
  const out = new ChainOutput(sink, chain, binary, onProgress);
  if (binary) out.text('\0B');
  await writeChain(out, chain);
  await out.flush();
}

async function writeChain(out: ChainOutput, chain: Chain): Promise<void> {
  writeLine(out, '<Nnet>');
  for (const component of chain) {
    await writeComponent(out, component);
    writeLine(out, '<!EndOfComponent>');
  }
  writeLine(out, '</Nnet>');
}

async function writeComponent(out: ChainOutput, component: Component): Promise<void> {
  const head = (tag: string, tagged: Record<string, number> = {}): void => {
    writeLine(out, `<${tag}>`, component.outputs, component.inputs);
    for (const [name, value] of Object.entries(tagged)) {
      out.token(`<${name}>`);
      if (name === 'CellDim') out.int(value);
      else out.real(value);
    }
  };
  const listing = (tag: string, values: readonly number[]): void => {
    head(tag);
    out.packedIntegers(Int32Array.from(values));
  };
  switch (component.kind) {
    case 'affine': {
      const { rate, biasRate, bias } = component;
      if (bias) head('AffineTransform', { LearnRateCoef: rate, BiasLearnRateCoef: biasRate, MaxNorm: 0 });
      else head('LinearTransform', { LearnRateCoef: rate });
      const whole = unshared(component);
      await writeWeights(out, whole.weights);
      return whole.bias && out.vector(whole.bias);
    }
    case 'lstm': {
      const { directions, rate, biasRate, cellLimit } = component;
      head(directions.length === 1 ? 'LstmProjected' : 'BlstmProjected', {
        CellDim: directions[0].projection.rows,
        LearnRateCoef: rate,
        BiasLearnRateCoef: biasRate,
        CellClip: cellLimit,
      });
      for (const part of directions.flatMap(partsOf)) {
        if (part instanceof Float32Array) out.vector(part);
        else await writeWeights(out, part);
      }
      return;
    }
    case 'relu': {
      const beta = new Float32Array(component.inputs);
      const alpha = beta.map(() => 1);
      return writeComponent(out, { ...component, kind: 'prelu', alpha, beta, rate: 0, biasRate: 0 });
    }
    case 'prelu':
      head('ParametricRelu', { AlphaLearnRateCoef: component.rate, BetaLearnRateCoef: component.biasRate });
      out.vector(component.alpha);
      return out.vector(component.beta);
    case 'shift':
    case 'scale':
      head(component.kind === 'shift' ? 'AddShift' : 'Rescale', { LearnRateCoef: 0 });
      return out.vector(component.values);
    case 'sigmoid':
      return head('Sigmoid');
    case 'tanh':
      return head('Tanh');
    case 'softmax':
      return component.sizes.length === 1 ? head('Softmax') : listing('BlockSoftmax', component.sizes);
    case 'dropout':
      return head('Dropout', { DropoutRate: component.rate });
    case 'splice':
      return listing('Splice', component.offsets);
    case 'select':
      return listing(
        'Copy',
        component.columns.map((column) => column + 1),
      );
    case 'parallel':
      head('ParallelComponent');
      writeLine(out, '<NestedNnetCount>', component.branches.length);
      for (const [i, branch] of component.branches.entries()) {
        writeLine(out, '<NestedNnet>', i + 1);
        await writeChain(out, branch);
      }
      return writeLine(out, '</ParallelComponent>');
    default:
      throw new Error(`nnet1 has no ${component.kind}`);
  }
}

/** The same function as one block: nnet1 has no shared ones. */
function unshared(affine: ComponentOf<'affine'>): ComponentOf<'affine'> {
  const { blocks, weights, bias } = affine;
  if (blocks === 1) return affine;
  requireDense(affine);
  return { ...affine, blocks: 1, weights: blockDiagonal(weights, blocks), bias: bias && tiled(bias, blocks) };
}

async function writeWeights(out: ChainOutput, weights: Matrix): Promise<void> {
  if (out.binary) writeLine(out, 'FM', weights.cols, weights.rows);
  else out.text('\n [\n');
  await out.values(transposed(weights));
  if (!out.binary) out.text(']\n');
}

function writeLine(out: ChainOutput, token: string, ...integers: number[]): void {
  out.token(token);
  for (const value of integers) out.int(value);
  if (!out.binary) out.text('\n');
}
