// A network of TNet or Kaldi, with the transforms that come before it, as one model.
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { placed } from '../formats/byte-reader.ts';
import { type Chain, type Component, widthsOf } from '../formats/chain.ts';
import { readNnet1 } from '../formats/kaldi/nnet1.ts';
import { readNnet2 } from '../formats/kaldi/nnet2.ts';
import { readTnet } from '../formats/tnet/read.ts';
import type { Model } from '../inference/model.ts';
import { modelOf } from './from-chain.ts';
import { namesOf } from './repository.ts';

export type ChainFormat = 'tnet' | 'nnet1' | 'nnet2';
type ChainFile = ByteSource & { readonly format: ChainFormat };

interface Part {
  readonly name: string;
  readonly chain: Chain;
  readonly priors?: Float32Array;
}

const READERS: Record<ChainFormat, (source: ByteSource) => Promise<Omit<Part, 'name'>>> = {
  tnet: async (source) => ({ chain: await readTnet(source) }),
  nnet1: async (source) => ({ chain: await readNnet1(source) }),
  nnet2: readNnet2,
};

/** All files but the last are transforms, and are not trained. */
export async function importChains(
  files: readonly ChainFile[],
): Promise<{ model: Model; untrainable: string[] }> {
  const origin = namesOf(files);
  const read: Part[] = [];
  for (const file of files) read.push({ name: file.name, ...(await READERS[file.format](file)) });
  // Kaldi's recipes have empty networks stand for no transform.
  const parts = inOrder(read.filter(({ chain }) => chain.length > 0));
  const network = parts.at(-1);
  if (!network) throw new UserError(`${origin}: there are no components. Give a network that has some.`);
  const chain = parts.flatMap((part) => (part === network ? part.chain : part.chain.map(frozen)));
  try {
    const model = modelOf(
      chain,
      files.some(({ format }) => format === 'nnet1'),
    );
    const untrainable = untrainableIn(network.chain).map((what) => `${network.name}: ${what}`);
    return { model: { ...model, classCounts: priorsOf(network) }, untrainable };
  } catch (error) {
    throw placed(error, origin);
  }
}

/** Dropped files come in any order, so two are swapped if they fit only that way round. */
function inOrder(parts: readonly Part[]): readonly Part[] {
  const fits = (a: Part, b: Part): boolean => widthsOf(a.chain).outputs === widthsOf(b.chain).inputs;
  const at = parts.findIndex((part, i) => i > 0 && !fits(parts[i - 1], part));
  if (at < 0) return parts;
  const [before, after] = parts.slice(at - 1);
  if (
    parts.length === 2 &&
    fits(after, before) &&
    !['softmax', 'sumGroup'].includes(after.chain.at(-1)!.kind)
  )
    return [after, before];
  throw new UserError(
    `${before.name} gives ${widthsOf(before.chain).outputs} columns, but ${after.name} takes ` +
      `${widthsOf(after.chain).inputs}. Give the transform that the network was trained with.`,
  );
}

function frozen(component: Component): Component {
  if (component.kind === 'parallel')
    return { ...component, branches: component.branches.map((branch) => branch.map(frozen)) };
  return 'biasRate' in component ? { ...component, rate: 0, biasRate: 0 } : component;
}

function untrainableIn(chain: Chain): string[] {
  return chain.flatMap((component) => {
    const own = component.untrainable ? [component.untrainable] : [];
    const found = component.kind === 'parallel' ? component.branches.flatMap(untrainableIn) : own;
    return found.map((what) => `${component.name}: ${what}`);
  });
}

function priorsOf({ chain, priors }: Part): Float32Array | undefined {
  const { outputs } = widthsOf(chain);
  if (!priors || (priors.length === outputs && priors.every((prior) => prior >= 0 && prior < Infinity)))
    return priors;
  throw new UserError(
    `its priors do not suit its ${outputs} outputs. Set them again with nnet-adjust-priors.`,
  );
}
