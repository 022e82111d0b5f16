// Reads the networks and transforms of Kaldi's nnet1, as text or binary.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { ByteReader, placed } from '../byte-reader.ts';
import type { Body, Chain, Component, Widths } from '../chain.ts';
import { append, malformed, MAX_NESTING, unknownComponent } from '../chain-input.ts';
import { skipByteOrderMark } from './archive.ts';
import { damaged, expectToken, quote, readInt, readMarker, readReal, readToken, skipSpace } from './basic.ts';
import { readDirection } from './nnet1-lstm.ts';
import { readWeights } from './nnet1-weights.ts';
import { readPackedIntegers, readVector } from './vectors.ts';

const LESS_THAN = 0x3c;

/** The place in a file where a component's data starts. */
interface Place extends Widths {
  readonly reader: ByteReader;
  readonly binary: boolean;
  readonly depth: number;
}
type Read = Body & Pick<Component, 'untrainable'>;

const BODIES: Record<string, (place: Place) => Read | Promise<Read>> = {
  '<AffineTransform>': (place) => readAffine(place, true),
  '<LinearTransform>': (place) => readAffine(place, false),
  '<LstmProjected>': (place) => readLstm(place, false),
  '<BlstmProjected>': (place) => readLstm(place, true),
  '<LstmProjectedStreams>': (place) => readLstm(place, false),
  '<BlstmProjectedStreams>': (place) => readLstm(place, true),
  '<Sigmoid>': () => ({ kind: 'sigmoid' }),
  '<Tanh>': () => ({ kind: 'tanh' }),
  '<Softmax>': ({ inputs }) => ({ kind: 'softmax', sizes: [inputs] }),
  '<BlockSoftmax>': parsed((place) => ({ kind: 'softmax', sizes: integers(place) })),
  '<ParametricRelu>': parsed(readPrelu),
  '<Dropout>': parsed(readDropout),
  '<Splice>': parsed((place) => ({ kind: 'splice', offsets: integers(place) })),
  '<Copy>': parsed((place) => ({ kind: 'select', columns: integers(place).map((n) => n - 1) })),
  '<AddShift>': parsed((place) => readElementwise(place, 'shift')),
  '<Rescale>': parsed((place) => readElementwise(place, 'scale')),
  '<ParallelComponent>': readParallel,
};
/** Kaldi ignores the case of these tags, and its early versions wrote them in lower case. */
const TAGS = new Map(Object.keys(BODIES).map((tag) => [tag.toLowerCase(), tag]));

export async function readNnet1(source: ByteSource): Promise<Chain> {
  const reader = new ByteReader(source);
  try {
    const binary = await reader.parse(() => readMarker(skipByteOrderMark(reader)));
    if (!binary) await reader.parse(refusePrototype);
    const chain = await readChain(reader, binary, 0);
    if ((await reader.parse(skipSpace)) === -1) return chain;
    throw new UserError('more follows </Nnet>, and Kaldi would ignore it. Join networks with nnet-concat.');
  } catch (error) {
    throw placed(error, source.name);
  }
}

function refusePrototype(reader: ByteReader): void {
  const { at } = reader;
  if (readToken(reader) === '<NnetProto>' || readToken(reader) === '<InputDim>') {
    throw new UserError(
      'this is the prototype of an nnet1 network, and holds no weights. Make the network with nnet-initialize.',
    );
  }
  reader.at = at;
}

async function readChain(reader: ByteReader, binary: boolean, depth: number): Promise<Chain> {
  const chain: Component[] = [];
  for (let opened = false; ;) {
    const word = await reader.parse(readToken);
    const lower = word.toLowerCase();
    if (!word && opened) throw damaged('the file ends early, before </Nnet>');
    if (!word || lower === '</nnet>') return chain;
    opened ||= lower === '<nnet>';
    if (lower === '<nnet>' || lower === '<!endofcomponent>') continue;
    if (!/^<\w+>$/.test(word))
      throw damaged(`${quote(word)} stands where component ${chain.length + 1} should start`);
    const name = `component ${chain.length + 1} ${word}`;
    try {
      const tag = TAGS.get(lower);
      if (!tag) throw unknownComponent(TAGS.values());
      const widths = await reader.parse(() => ({
        outputs: readInt(reader, binary),
        inputs: readInt(reader, binary),
      }));
      append(chain, { ...(await BODIES[tag]({ reader, binary, depth, ...widths })), ...widths, name });
    } catch (error) {
      throw placed(error, name);
    }
  }
}

function parsed(read: (place: Place) => Read): (place: Place) => Promise<Read> {
  return (place) => place.reader.parse(() => read(place));
}

function integers({ reader, binary }: Place): number[] {
  return [...readPackedIntegers(reader, binary)];
}

/** Numbers that each follow a tag. They come in any order, and older files lack them. */
function readTagged<Tag extends string>(
  { reader, binary }: Place,
  defaults: Record<Tag, number>,
): Record<Tag, number> {
  const values = { ...defaults };
  const tags = Object.keys(defaults).map((tag) => `<${tag}>`);
  while (tags.length > 0 && skipSpace(reader) === LESS_THAN && reader.peek(1) !== 0x21) {
    const tag = expectToken(reader, ...tags);
    tags.splice(tags.indexOf(tag), 1);
    values[tag.slice(1, -1) as Tag] = (tag === '<CellDim>' ? readInt : readReal)(reader, binary);
  }
  return values;
}

async function readAffine(place: Place, biased: boolean): Promise<Read> {
  const { reader, binary } = place;
  const tagged = await reader.parse(() =>
    readTagged(place, { LearnRateCoef: 1, BiasLearnRateCoef: 1, MaxNorm: 0 }),
  );
  return {
    kind: 'affine',
    blocks: 1,
    weights: await readWeights(reader, binary),
    bias: biased ? await reader.parse(() => readVector(reader, binary)) : undefined,
    rate: tagged.LearnRateCoef,
    biasRate: biased ? tagged.BiasLearnRateCoef : 0,
    untrainable: tagged.MaxNorm > 0 ? 'max-norm (<MaxNorm>)' : undefined,
  };
}

/** Kaldi's limits on the gradients only keep its own update rule stable, and are passed over. */
async function readLstm(place: Place, bothWays: boolean): Promise<Read> {
  const { reader, binary } = place;
  const clips = { CellClip: 50, DiffClip: 0, CellDiffClip: 0, GradClip: 0, ClipGradient: 0 };
  const tagged = await reader.parse(() =>
    readTagged(place, { CellDim: 0, LearnRateCoef: 1, BiasLearnRateCoef: 1, ...clips }),
  );
  const directions = [await readDirection(reader, binary, tagged.CellDim)];
  if (bothWays) directions.push(await readDirection(reader, binary, tagged.CellDim));
  const rates = { rate: tagged.LearnRateCoef, biasRate: tagged.BiasLearnRateCoef };
  return { kind: 'lstm', directions, cellLimit: Math.max(0, tagged.CellClip), ...rates };
}

function readPrelu(place: Place): Read {
  const { reader, binary } = place;
  const tagged = readTagged(place, { AlphaLearnRateCoef: 0, BetaLearnRateCoef: 0 });
  const [alpha, beta] = [readVector(reader, binary), readVector(reader, binary)];
  return { kind: 'prelu', alpha, beta, rate: tagged.AlphaLearnRateCoef, biasRate: tagged.BetaLearnRateCoef };
}

function readDropout({ reader, binary }: Place): Read {
  const dropped = expectToken(reader, '<DropoutRate>', '<DropoutRetention>') === '<DropoutRate>';
  const share = readReal(reader, binary);
  return { kind: 'dropout', rate: dropped ? share : 1 - share };
}

function readElementwise(place: Place, kind: 'shift' | 'scale'): Read {
  const trained = readTagged(place, { LearnRateCoef: 0 }).LearnRateCoef !== 0;
  const values = readVector(place.reader, place.binary);
  return { kind, values, untrainable: trained ? `a trained ${kind} (<LearnRateCoef>)` : undefined };
}

async function readParallel({ reader, binary, depth }: Place): Promise<Read> {
  if (depth === MAX_NESTING) throw new UserError(`parallel components may nest ${MAX_NESTING} deep at most.`);
  const numberAfter = (tag: string): Promise<number> =>
    reader.parse(() => (expectToken(reader, tag), readInt(reader, binary)));
  const branches: Chain[] = [];
  for (const count = await numberAfter('<NestedNnetCount>'); branches.length < count;) {
    if ((await numberAfter('<NestedNnet>')) !== branches.length + 1)
      throw malformed('its networks are misnumbered');
    branches.push(await readChain(reader, binary, depth + 1));
  }
  await reader.parse(() => expectToken(reader, '</ParallelComponent>'));
  return { kind: 'parallel', branches };
}
