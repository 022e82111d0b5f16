// Reads the models of Kaldi's nnet2, and its raw networks, which have no transition model or priors.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { range, sum } from '../../base/lists.ts';
import { type Matrix, transposed } from '../../base/matrix.ts';
import { ByteReader, placed } from '../byte-reader.ts';
import type { Body, Chain, Component, Widths } from '../chain.ts';
import { append, malformed, unknownComponent } from '../chain-input.ts';
import { skipByteOrderMark } from './archive.ts';
import { expectToken, readInt, readMarker, readReal, readToken } from './basic.ts';
import { readMatrix } from './matrix.ts';
import { readTransitionModel } from './transition-model.ts';
import { readPackedIntegers, readVector } from './vectors.ts';

type Read<T> = (reader: ByteReader, binary: boolean) => T;
interface Field {
  /** Reads a value and the tag before it. */
  <T>(tag: string, read: Read<T>): T;
  /** The tag that comes next. */
  next(): string;
}
type Part = Body & Widths & Pick<Component, 'untrainable'>;

/** A splice or scale of any width takes a few bytes, so the file's size does not limit it. */
const MAX_SPLICED = 1 << 20;

/** Kaldi divides by the root of no less than this. */
const LEAST_MEAN_SQUARE = 2 ** -66;

/** What follows the parameters of the affine components, in any version of Kaldi. None of it changes their output. */
const TRAINING_STATE = new Map<string, Read<unknown>>([
  ['<IsGradient>', readBoolean],
  ['<AvgInput>', readVector],
  ...['<Rank>', '<RankIn>', '<RankOut>', '<UpdatePeriod>'].map((tag) => [tag, readInt] as const),
  ...['<AvgInputCount>', '<Alpha>', '<MaxChange>', '<MaxChangePerSample>', '<NumSamplesHistory>'].map(
    (tag) => [tag, readReal] as const,
  ),
]);

const BODIES = new Map<string, (field: Field) => Part[]>([
  ['<SpliceComponent>', readSplice],
  ['<FixedBiasComponent>', (field) => elementwise('shift', field('<Bias>', readVector))],
  ['<FixedScaleComponent>', (field) => elementwise('scale', field('<Scales>', readVector))],
  ['<ScaleComponent>', readScale],
  ['<PermuteComponent>', readPermutation],
  ['<AffineComponent>', readAffine],
  ['<AffineComponentPreconditioned>', readAffine],
  ['<AffineComponentPreconditionedOnline>', readAffine],
  ['<BlockAffineComponent>', readBlockAffine],
  ['<BlockAffineComponentPreconditioned>', readBlockAffine],
  ['<FixedAffineComponent>', (field) => [affine(0, ...readParameters(field))]],
  ['<FixedLinearComponent>', (field) => [affine(0, field('<CuMatrix>', readMatrix))]],
  ['<SigmoidComponent>', (field) => [{ kind: 'sigmoid', ...readNonlinearity(field) }]],
  ['<TanhComponent>', (field) => [{ kind: 'tanh', ...readNonlinearity(field) }]],
  ['<RectifiedLinearComponent>', (field) => [{ kind: 'relu', ...readNonlinearity(field) }]],
  ['<PnormComponent>', (field) => [{ kind: 'pnorm', ...readGroups(field), p: field('<P>', readReal) }]],
  ['<MaxoutComponent>', (field) => [{ kind: 'maxout', ...readGroups(field) }]],
  ['<PowerComponent>', (field) => [{ kind: 'power', ...readWidths(field), p: field('<Power>', readReal) }]],
  [
    '<NormalizeComponent>',
    (field) => [{ kind: 'rmsNorm', blocks: 1, epsilon: LEAST_MEAN_SQUARE, ...readNonlinearity(field) }],
  ],
  ['<Convolutional1dComponent>', readConvolution],
  ['<MaxpoolingComponent>', readMaxPooling],
  ['<DropoutComponent>', readDropout],
  ['<SoftmaxComponent>', readSoftmax],
  ['<SumGroupComponent>', readSumGroup],
]);

export async function readNnet2(source: ByteSource): Promise<{ chain: Chain; priors?: Float32Array }> {
  const reader = new ByteReader(source);
  try {
    const { binary, raw, count } = await reader.parse(readOpening);
    const chain: Component[] = [];
    for (let i = 1; i <= count; i++) await readComponent(reader, binary, i, chain);
    const priors = await reader.parse(() => {
      expectToken(reader, '</Components>');
      expectToken(reader, '</Nnet>');
      return raw ? undefined : readVector(reader, binary);
    });
    return { chain, priors: priors?.length ? priors : undefined };
  } catch (error) {
    throw placed(error, source.name);
  }
}

function readOpening(reader: ByteReader): { binary: boolean; raw: boolean; count: number } {
  const start = skipByteOrderMark(reader).at;
  const binary = readMarker(reader);
  const first = readToken(reader);
  if (/^\w+Component/.test(first))
    throw new UserError(
      'this is the config of an nnet2 network, and holds no weights. Make the network with nnet-init.',
    );
  const raw = first === '<Nnet>';
  if (!raw) {
    reader.at = start;
    readTransitionModel(reader);
    requireNnet2(readToken(reader));
  }
  const count = fieldsOf(reader, binary)('<NumComponents>', readInt);
  expectToken(reader, '<Components>');
  return { binary, raw, count };
}

function requireNnet2(token: string): void {
  if (token === '<Nnet>') return;
  throw new UserError(
    token === '<Nnet3>'
      ? 'this is an nnet3 model. Only Kaldi’s nnet1 and nnet2 can be opened.'
      : 'it holds a transition model, but no network. For nnet1, give final.nnet and not final.mdl.',
  );
}

function fieldsOf(reader: ByteReader, binary: boolean): Field {
  const field = <T>(tag: string, read: Read<T>): T => {
    expectToken(reader, tag);
    return read(reader, binary);
  };
  const next = (): string => {
    const { at } = reader;
    const tag = readToken(reader);
    reader.at = at;
    return tag;
  };
  return Object.assign(field, { next });
}

async function readComponent(
  reader: ByteReader,
  binary: boolean,
  number: number,
  chain: Component[],
): Promise<void> {
  const tag = await reader.parse(() => readToken(reader) || expectToken(reader, 'a component'));
  const name = `component ${number} ${tag}`;
  try {
    const readBody = BODIES.get(tag);
    if (!readBody) throw unknownComponent(BODIES.keys());
    const parts = await reader.parse(() => readBody(fieldsOf(reader, binary)));
    await reader.parse(() => expectToken(reader, `</${tag.slice(1)}`));
    for (const part of parts) append(chain, { ...part, name });
  } catch (error) {
    throw placed(error, name);
  }
}

/**
 * The last columns, such as an i-vector, can be declared constant. They are then taken once, after all the others, and
 * from the first frame of the context. That matters for online i-vectors, which do change.
 */
function readSplice(field: Field): Part[] {
  const inputs = field('<InputDim>', readInt);
  const offsets = readContext(field);
  const constant = field('<ConstComponentDim>', readInt);
  const outputs = inputs * offsets.length;
  if (constant < 0 || constant >= inputs || outputs > MAX_SPLICED)
    throw malformed(`it cannot splice ${inputs} columns, of which ${constant} are constant`);
  const splice: Part = { kind: 'splice', offsets, inputs, outputs };
  if (constant === 0) return [splice];
  const varying = offsets.flatMap((_, frame) => range(inputs - constant, frame * inputs));
  const columns = [...varying, ...range(constant, inputs - constant)];
  return [splice, { kind: 'select', columns, inputs: outputs, outputs: columns.length }];
}

/** Early versions of Kaldi give only its ends. */
function readContext(field: Field): number[] {
  if (field.next() !== '<LeftContext>') return [...field('<Context>', readPackedIntegers)];
  const [left, right] = [field('<LeftContext>', readInt), field('<RightContext>', readInt)];
  if (left < 0 || right < 0 || left + right >= MAX_SPLICED)
    throw malformed(`it cannot have a context of ${left} and ${right}`);
  return range(left + 1 + right).map((frame) => frame - left);
}

function readScale(field: Field): Part[] {
  const width = field('<Dim>', readInt);
  if (width < 1 || width > MAX_SPLICED) throw malformed(`it cannot have ${width} columns`);
  return elementwise('scale', new Float32Array(width).fill(field('<Scale>', readReal)));
}

/** Kaldi lists where each column goes, and a selection where each comes from. */
function readPermutation(field: Field): Part[] {
  const places = field('<Reorder>', readPackedIntegers);
  const columns = range(places.length).sort((a, b) => places[a] - places[b]);
  if (columns.some((column, place) => places[column] !== place))
    throw malformed('its order is no permutation');
  return [{ kind: 'select', columns, inputs: columns.length, outputs: columns.length }];
}

function elementwise(kind: 'shift' | 'scale', values: Float32Array): Part[] {
  return [{ kind, values, inputs: values.length, outputs: values.length }];
}

/** Its learning rate is the trainer's state, and no factor on ours. */
function readAffine(field: Field): Part[] {
  field('<LearningRate>', readReal);
  return [affine(1, ...readParameters(field))];
}

/** The blocks' matrices are stacked. Unlike those of a shared layer, they differ. */
function readBlockAffine(field: Field): Part[] {
  field('<LearningRate>', readReal);
  const blocks = field('<NumBlocks>', readInt);
  const [{ rows, cols, data }, bias] = readParameters(field);
  const height = rows / blocks;
  if (!(height >= 1 && Number.isInteger(height)) || bias.length !== rows)
    throw malformed(`its ${rows} rows and ${bias.length} biases do not make ${blocks} blocks`);
  const branches = range(blocks).map((block) => {
    const [first, end] = [block * height, (block + 1) * height];
    const matrix = { rows: height, cols, data: data.subarray(first * cols, end * cols) };
    const branch: Component[] = [];
    append(branch, { ...affine(1, matrix, bias.slice(first, end)), name: `block ${block + 1}` });
    return branch;
  });
  return [{ kind: 'parallel', branches, inputs: blocks * cols, outputs: rows }];
}

function readParameters(field: Field, matrixTag = '<LinearParams>'): [Matrix, Float32Array] {
  const parameters: [Matrix, Float32Array] = [
    field(matrixTag, readMatrix),
    field('<BiasParams>', readVector),
  ];
  for (let tag = field.next(); TRAINING_STATE.has(tag); tag = field.next())
    field(tag, TRAINING_STATE.get(tag)!);
  return parameters;
}

/** Kaldi's matrix has a row for each output. */
function affine(rate: number, matrix: Matrix, bias?: Float32Array, blocks = 1): Part {
  const widths = { inputs: blocks * matrix.cols, outputs: blocks * matrix.rows };
  return { kind: 'affine', blocks, weights: transposed(matrix), bias, rate, biasRate: rate, ...widths };
}

/** All but the width is statistics. */
function readNonlinearity(field: Field): Widths {
  const width = field('<Dim>', readInt);
  field('<ValueSum>', readVector);
  field('<DerivSum>', readVector);
  field('<Count>', readReal);
  return { inputs: width, outputs: width };
}

function readSoftmax(field: Field): Part[] {
  const widths = readNonlinearity(field);
  return [{ kind: 'softmax', sizes: [widths.inputs], ...widths }];
}

function readSumGroup(field: Field): Part[] {
  const sizes = [...field('<Sizes>', readPackedIntegers)];
  return [{ kind: 'sumGroup', sizes, inputs: sum(sizes), outputs: sizes.length }];
}

function readWidths(field: Field): Widths {
  return { inputs: field('<InputDim>', readInt), outputs: field('<OutputDim>', readInt) };
}

function readGroups(field: Field): Widths & { size: number } {
  const widths = readWidths(field);
  return { ...widths, size: widths.inputs / widths.outputs };
}

/**
 * It filters along frequency. The input is a number of channels, each `bands` wide: one after another, or interleaved
 * if another convolution made them. Each patch is gathered into a block, and the blocks share the filters.
 */
function readConvolution(field: Field): Part[] {
  field('<LearningRate>', readReal);
  const [size, step, bands] = ['<PatchDim>', '<PatchStep>', '<PatchStride>'].map((tag) =>
    field(tag, readInt),
  );
  const interleaved = field.next() === '<AppendedConv>' && field('<AppendedConv>', readBoolean);
  const [filters, bias] = readParameters(field, '<FilterParams>');
  const [channels, patches] = [filters.cols / size, 1 + (bands - size) / step];
  const whole = [size, step, channels, patches].every((count) => Number.isInteger(count) && count > 0);
  if (!whole || patches * filters.cols > MAX_SPLICED)
    throw malformed(`its filters of ${filters.cols} values do not fit patches of ${size} in ${bands} bands`);
  const columns = range(patches * filters.cols).map((i) => {
    const [patch, channel] = [Math.floor(i / filters.cols), Math.floor(i / size) % channels];
    const band = patch * step + (i % size);
    return interleaved ? band * channels + channel : channel * bands + band;
  });
  return [
    { kind: 'select', columns, inputs: channels * bands, outputs: columns.length },
    affine(1, filters, bias, patches),
  ];
}

/** The maximum over `size` neighbouring patches, for each filter. Its values are first brought together. */
function readMaxPooling(field: Field): Part[] {
  const { inputs, outputs } = readWidths(field);
  const [size, filters] = [field('<PoolSize>', readInt), field('<PoolStride>', readInt)];
  if (size < 1 || filters < 1 || inputs > MAX_SPLICED || inputs % (size * filters) !== 0)
    throw malformed(`it cannot pool ${inputs} columns by ${size}, for ${filters} filters`);
  const columns = range(inputs).map((i) => {
    const output = Math.floor(i / size);
    return (Math.floor(output / filters) * size + (i % size)) * filters + (output % filters);
  });
  return [
    { kind: 'select', columns, inputs, outputs: inputs },
    { kind: 'maxout', size, inputs, outputs },
  ];
}

/** Kaldi can scale the dropped values down, where we make them zero. */
function readDropout(field: Field): Part[] {
  const width = field('<Dim>', readInt);
  const untrainable =
    field('<DropoutScale>', readReal) === 0 ? undefined : 'partial dropout (<DropoutScale>)';
  const rate = field('<DropoutProportion>', readReal);
  return [{ kind: 'dropout', rate, untrainable, inputs: width, outputs: width }];
}

function readBoolean(reader: ByteReader, binary: boolean): boolean {
  return (binary ? String.fromCharCode(reader.take(1)[0]) : readToken(reader)) === 'T';
}
