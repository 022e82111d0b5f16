import { join } from 'node:path';
import { range } from '../../src/base/lists.ts';
import { zeros } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { writeOutput } from '../../src/node/output.ts';
import type { Component } from '../../src/formats/chain.ts';
import { writeNnet1 } from '../../src/formats/kaldi/nnet1-writer.ts';
import { NETS } from '../../src/analysis/benchmark.ts';
import { FEATURE_WIDTH } from '../corpus.ts';

/** The medium net, and one with ten times its weights. */
export const TWO_SIZES = [NETS.medium, [429, 4500, 4500, 4500, 3001]];

/** Gives the path of a binary nnet1 file: a splice, then sigmoid layers with random weights, then a softmax. */
export async function writeNetwork(folder: string, widths: readonly number[]): Promise<string> {
  const random = new Random(1, 'weights');
  const chain: Component[] = [
    { kind: 'splice', name: '', offsets: range(11, -5), inputs: FEATURE_WIDTH, outputs: widths[0] },
  ];
  for (const [i, outputs] of widths.slice(1).entries()) {
    const weights = zeros(widths[i], outputs);
    random.fillUniform(weights.data, -0.1, 0.1);
    const bias = new Float32Array(outputs);
    const same = { name: '', inputs: outputs, outputs };
    chain.push(
      { ...same, kind: 'affine', inputs: widths[i], blocks: 1, weights, bias, rate: 1, biasRate: 1 },
      i + 2 < widths.length ? { ...same, kind: 'sigmoid' } : { ...same, kind: 'softmax', sizes: [outputs] },
    );
  }
  const path = join(folder, 'network.nnet');
  await writeOutput(path, (sink) => writeNnet1(sink, chain, true));
  return path;
}
