// TNet's networks and transforms: text in which line breaks mean nothing.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { type Matrix, zeros, transposed } from '../../base/matrix.ts';
import { ByteReader, placed } from '../byte-reader.ts';
import type { Body, Chain, Component, Widths } from '../chain.ts';
import { append, malformed, MAX_NESTING, unknownComponent } from '../chain-input.ts';
import { isSpace, MAX_NUMBER_BYTES, readFloats } from '../decimal.ts';
import { skipByteOrderMark } from '../kaldi/archive.ts';
import { parseInteger, quote, readToken } from '../kaldi/basic.ts';
import { transposition } from './transposition.ts';

type BodyReader = (text: Text, widths: Widths, depth: number) => Promise<Body>;

const BODIES = new Map<string, BodyReader>([
  ['<biasedlinearity>', (text) => readAffine(text, 1)],
  ['<sharedlinearity>', readShared],
  ['<sigmoid>', async () => ({ kind: 'sigmoid' })],
  ['<softmax>', async (_, { inputs }) => ({ kind: 'softmax', sizes: [inputs] })],
  ['<blocksoftmax>', async (text) => ({ kind: 'softmax', sizes: await text.integers() })],
  ['<expand>', async (text) => ({ kind: 'splice', offsets: await text.integers() })],
  ['<transpose>', readTransposition],
  ['<window>', async (text) => ({ kind: 'scale', values: await text.vector() })],
  ['<bias>', async (text) => ({ kind: 'shift', values: await text.vector() })],
  ['<blocklinearity>', readBlockLinearity],
  ['<copy>', async (text) => ({ kind: 'select', columns: (await text.integers()).map((n) => n - 1) })],
  ['<log>', async () => ({ kind: 'log' })],
  ['<blockarray>', readBlockArray],
]);

/** A `<transpose>` of any width takes a few bytes, so the file's size does not limit it. */
const MAX_TRANSPOSED = 1 << 20;

/** Holds one window of text at a time. */
export async function readTnet(source: ByteSource): Promise<Chain> {
  const reader = new ByteReader(source);
  try {
    await reader.parse(skipByteOrderMark);
    return await readChain(new Text(reader), '', 0);
  } catch (error) {
    throw placed(error, source.name);
  }
}

async function readChain(text: Text, end: string, depth: number): Promise<Chain> {
  const chain: Component[] = [];
  for (let word = await text.word(); word.toLowerCase() !== end; word = await text.word()) {
    const tag = word.toLowerCase();
    if (!/^<\w+>$/.test(tag)) {
      const after = chain.length > 0 ? ` after ${chain.at(-1)!.name}` : '';
      throw text.unexpected(`a tag such as ${end || '<sigmoid>'}${after}`, word);
    }
    const name = `component ${chain.length + 1} ${tag}`;
    try {
      const readBody = BODIES.get(tag);
      if (!readBody) throw unknownComponent(BODIES.keys());
      const widths = { outputs: await text.integer(), inputs: await text.integer() };
      append(chain, { ...(await readBody(text, widths, depth)), ...widths, name });
    } catch (error) {
      throw placed(error, name);
    }
  }
  return chain;
}

async function readAffine(text: Text, blocks: number): Promise<Body> {
  const weights = transposed(await text.matrix());
  return { kind: 'affine', blocks, weights, bias: await text.vector(), rate: 1, biasRate: 1 };
}

async function readShared(text: Text, { inputs, outputs }: Widths): Promise<Body> {
  const blocks = await text.integer();
  if (blocks < 1) throw malformed(`it cannot have ${blocks} blocks`);
  if (inputs % blocks !== 0 || outputs % blocks !== 0)
    throw malformed(
      `its ${blocks} blocks do not divide both its ${outputs} outputs and its ${inputs} inputs`,
    );
  return readAffine(text, blocks);
}

async function readBlockLinearity(text: Text, { inputs }: Widths): Promise<Body> {
  const weights = transposed(await text.matrix());
  return { kind: 'affine', blocks: Math.ceil(inputs / weights.rows), weights, rate: 0, biasRate: 0 };
}

async function readTransposition(text: Text, { inputs }: Widths): Promise<Body> {
  const frames = await text.integer();
  if (frames < 1 || inputs < 1 || inputs > MAX_TRANSPOSED || inputs % frames !== 0)
    throw malformed(`its ${inputs} inputs cannot be ${frames} frames`);
  return { kind: 'select', columns: transposition(inputs, frames) };
}

async function readBlockArray(text: Text, _: Widths, depth: number): Promise<Body> {
  if (depth === MAX_NESTING) throw new UserError(`block arrays may nest ${MAX_NESTING} deep at most.`);
  const branches: Chain[] = [];
  for (const count = await text.integer(); branches.length < count;) {
    await text.expect('<block>');
    await text.expect(String(branches.length + 1));
    branches.push(await readChain(text, '<endblock>', depth + 1));
  }
  return { kind: 'parallel', branches };
}

/** The words, vectors and matrices of a file. */
class Text {
  readonly #reader: ByteReader;

  constructor(reader: ByteReader) {
    this.#reader = reader;
  }

  /** Empty at the end of the file. */
  word(): Promise<string> {
    return this.#reader.parse(readToken);
  }

  async expect(wanted: string): Promise<void> {
    const word = await this.word();
    if (word.toLowerCase() !== wanted) throw this.unexpected(`"${wanted}"`, word);
  }

  async integer(): Promise<number> {
    const word = await this.word();
    if (!word) throw this.unexpected('a whole number', word);
    return parseInteger(word);
  }

  async matrix(): Promise<Matrix> {
    await this.expect('m');
    return this.#values(await this.integer(), await this.integer());
  }

  async vector(): Promise<Float32Array> {
    await this.expect('v');
    return (await this.#values(1, await this.integer())).data;
  }

  async integers(): Promise<number[]> {
    return Array.from(await this.vector(), (value) => parseInteger(String(value)));
  }

  unexpected(wanted: string, word: string): UserError {
    if (!word) return malformed(`the file ends early, where ${wanted} should be`);
    const hint = word.includes(',') ? ' (numbers have a decimal point, and only spaces between them)' : '';
    return malformed(`expected ${wanted}, but found ${quote(word)}${hint}`);
  }

  async #values(rows: number, cols: number): Promise<Matrix> {
    if (rows < 1 || cols < 1) throw malformed('one of its matrices or vectors is empty');
    const reader = this.#reader;
    // Each value takes a digit, and all but the last a space.
    reader.claim(2 * rows * cols - 1);
    const matrix = zeros(rows, cols);
    for (let filled = 0; filled < rows * cols;) {
      await reader.parse(() => reader.peek(Math.min(MAX_NUMBER_BYTES, this.#bytesLeft() - 1)));
      const { bytes, at } = reader;
      // A word that the window may have cut is left for the next window.
      const end = bytes.length - at < this.#bytesLeft() ? bytes.findLastIndex(isSpace) + 1 : bytes.length;
      const { count, next } = readFloats(bytes, at, end, matrix.data.subarray(filled));
      filled += count;
      reader.at = next;
      if (next === at) throw this.unexpected(`value ${filled + 1} of ${rows * cols}`, await this.word());
    }
    return matrix;
  }

  #bytesLeft(): number {
    return this.#reader.source.size - this.#reader.position;
  }
}
