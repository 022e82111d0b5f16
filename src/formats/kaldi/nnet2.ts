// Reads the models of Kaldi's nnet2, and its raw networks, which have no transition model or priors.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { range } from '../../base/lists.ts';
import { ByteReader, placed } from '../byte-reader.ts';
import { append, malformed, unknownComponent } from '../chain-input.ts';
import type { Body, Chain, Component, Widths } from '../chain.ts';
import { transposed } from '../../base/matrix.ts';
import { skipByteOrderMark } from './archive.ts';
import { expectToken, readInt, readMarker, readReal, readToken } from './basic.ts';
import { readMatrix } from './matrix.ts';
import { readTransitionModel } from './transition-model.ts';
import { readPackedIntegers, readVector } from './vectors.ts';

/** Reads a value and the tag before it. */
type Field = <T>(tag: string, read: (reader: ByteReader, binary: boolean) => T) => T;
type Part = Body & Widths;

/** A splice of any width takes a few bytes, so the file's size does not limit it. */
const MAX_SPLICED = 1 << 20;

const BODIES = new Map<string, (field: Field) => Part[]>([
  ['<SpliceComponent>', readSplice],
  ['<FixedBiasComponent>', (field) => elementwise('shift', field('<Bias>', readVector))],
  ['<FixedScaleComponent>', (field) => elementwise('scale', field('<Scales>', readVector))],
  ['<AffineComponent>', readAffine],
  ['<SigmoidComponent>', (field) => [{ kind: 'sigmoid', ...readNonlinearity(field) }]],
  ['<TanhComponent>', (field) => [{ kind: 'tanh', ...readNonlinearity(field) }]],
  ['<RectifiedLinearComponent>', (field) => [{ kind: 'relu', ...readNonlinearity(field) }]],
  ['<SoftmaxComponent>', readSoftmax],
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
  const raw = readToken(reader) === '<Nnet>';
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
  return (tag, read) => {
    expectToken(reader, tag);
    return read(reader, binary);
  };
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
    if (!readBody) throw unknownComponent(tag, BODIES.keys());
    const parts = await reader.parse(() => readBody(fieldsOf(reader, binary)));
    await reader.parse(() => expectToken(reader, `</${tag.slice(1)}`));
    for (const part of parts) append(chain, { ...part, name });
  } catch (error) {
    throw placed(error, name);
  }
}

/** The last columns, such as an i-vector, can be constant. They are then taken once, after all the others. */
function readSplice(field: Field): Part[] {
  const inputs = field('<InputDim>', readInt);
  const offsets = [...field('<Context>', readPackedIntegers)];
  const constant = field('<ConstComponentDim>', readInt);
  const outputs = inputs * offsets.length;
  if (constant < 0 || constant >= inputs || outputs > MAX_SPLICED)
    throw malformed(`it cannot splice ${inputs} columns, of which ${constant} are constant`);
  const splice: Part = { kind: 'splice', offsets, inputs, outputs };
  if (constant === 0) return [splice];
  const varying = offsets.flatMap((_, frame) => range(inputs - constant, frame * inputs));
  const centre = Math.max(0, offsets.indexOf(0));
  const columns = [...varying, ...range(constant, (centre + 1) * inputs - constant)];
  return [splice, { kind: 'select', columns, inputs: outputs, outputs: columns.length }];
}

function elementwise(kind: 'shift' | 'scale', values: Float32Array): Part[] {
  return [{ kind, values, inputs: values.length, outputs: values.length }];
}

/** Its learning rate is the trainer's state, and no factor on ours. */
function readAffine(field: Field): Part[] {
  field('<LearningRate>', readReal);
  const weights = transposed(field('<LinearParams>', readMatrix));
  const bias = field('<BiasParams>', readVector);
  field('<IsGradient>', (reader, binary) => (binary ? reader.skip(1) : readToken(reader)));
  const widths = { inputs: weights.rows, outputs: weights.cols };
  return [{ kind: 'affine', blocks: 1, weights, bias, rate: 1, biasRate: 1, ...widths }];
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
