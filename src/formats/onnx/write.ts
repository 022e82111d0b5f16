// ONNX models. The field numbers are those of onnx.proto.
import { PbfWriter } from 'pbf';
import type { ByteSink } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { sum } from '../../base/lists.ts';
import { bytesOf } from '../byte-reader.ts';

/** Old enough for every runtime in use, and the first in which Softmax works along one axis. */
const OPSET = 13;
const IR_VERSION = 7;
/** Protobuf's limit. */
const MAX_BYTES = 2 ** 31 - 1;
const LENGTH_DELIMITED = 2;
export const FLOAT = 1;
const INT64 = 7;
const ATTRIBUTE_TYPES = { integer: 2, text: 3, graph: 5, integers: 7 };

export interface OnnxNode {
  readonly op: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** Numbers must be integers. */
  readonly attributes?: Readonly<Record<string, number | readonly number[] | string | OnnxGraph>>;
}

export interface OnnxConstant {
  readonly name: string;
  readonly dims: readonly number[];
  readonly values: Float32Array | BigInt64Array;
}

/** A matrix of floats, or without a width a vector. */
export interface OnnxPort {
  readonly name: string;
  /** Their number, or a name for one that varies. */
  readonly rows: number | string;
  readonly width?: number;
}

export interface OnnxGraph {
  readonly inputs: readonly OnnxPort[];
  readonly outputs: readonly OnnxPort[];
  /** Each after those that feed it. */
  readonly nodes: readonly OnnxNode[];
}

export interface OnnxModel extends OnnxGraph {
  /** A graph within a node may use them too. */
  readonly constants: readonly OnnxConstant[];
  readonly metadata: Readonly<Record<string, string>>;
}

/** A message in pieces, so that the weights are never copied into one buffer. */
type Pieces = readonly Uint8Array[];

export async function writeOnnx(
  sink: ByteSink,
  model: OnnxModel,
  onProgress?: (share: number) => void,
): Promise<void> {
  const graph = [
    encoded((out) => writeGraph(model, out)),
    ...model.constants.flatMap((constant) => field(5, tensor(constant))),
  ];
  const pieces = [encoded((out) => writeHeader(model, out)), ...field(7, graph)];
  const total = lengthOf(pieces);
  if (total > MAX_BYTES)
    throw new UserError('An ONNX file holds 2 GiB at most. Export the model as .safetensors.');
  let written = 0;
  for (const piece of pieces) {
    await sink.write(piece);
    onProgress?.((written += piece.length) / total);
  }
}

function encoded(write: (out: PbfWriter) => void): Uint8Array {
  const out = new PbfWriter();
  write(out);
  return out.finish();
}

function lengthOf(pieces: Pieces): number {
  return sum(pieces.map(({ length }) => length));
}

function field(number: number, pieces: Pieces): Pieces {
  const head = encoded((out) => {
    out.writeTag(number, LENGTH_DELIMITED);
    out.writeVarint(lengthOf(pieces));
  });
  return [head, ...pieces];
}

function nested(out: PbfWriter, number: number, write: () => void): void {
  out.writeMessage(number, write, undefined);
}

function writeHeader({ metadata }: OnnxModel, out: PbfWriter): void {
  out.writeVarintField(1, IR_VERSION);
  out.writeStringField(2, 'Nerv Studio');
  nested(out, 8, () => {
    out.writeStringField(1, '');
    out.writeVarintField(2, OPSET);
  });
  for (const [key, value] of Object.entries(metadata)) {
    nested(out, 14, () => {
      out.writeStringField(1, key);
      out.writeStringField(2, value);
    });
  }
}

function writeGraph({ nodes, inputs, outputs }: OnnxGraph, out: PbfWriter): void {
  for (const node of nodes) out.writeMessage(1, writeNode, node);
  out.writeStringField(2, 'network');
  for (const port of inputs) out.writeMessage(11, writePort, port);
  for (const port of outputs) out.writeMessage(12, writePort, port);
}

function writeNode({ op, inputs, outputs, attributes = {} }: OnnxNode, out: PbfWriter): void {
  for (const input of inputs) out.writeStringField(1, input);
  for (const output of outputs) out.writeStringField(2, output);
  out.writeStringField(3, outputs[0]);
  out.writeStringField(4, op);
  for (const [name, value] of Object.entries(attributes)) {
    nested(out, 5, () => {
      out.writeStringField(1, name);
      out.writeVarintField(20, writeAttribute(value, out));
    });
  }
}

/** Gives its type. */
function writeAttribute(value: NonNullable<OnnxNode['attributes']>[string], out: PbfWriter): number {
  if (typeof value === 'number') {
    out.writeVarintField(3, value);
    return ATTRIBUTE_TYPES.integer;
  }
  if (typeof value === 'string') {
    out.writeStringField(4, value);
    return ATTRIBUTE_TYPES.text;
  }
  if ('nodes' in value) {
    out.writeMessage(6, writeGraph, value);
    return ATTRIBUTE_TYPES.graph;
  }
  for (const integer of value) out.writeVarintField(8, integer);
  return ATTRIBUTE_TYPES.integers;
}

function writePort({ name, rows, width }: OnnxPort, out: PbfWriter): void {
  const writeShape = (): void => {
    nested(out, 1, () =>
      typeof rows === 'string' ? out.writeStringField(2, rows) : out.writeVarintField(1, rows),
    );
    if (width !== undefined) nested(out, 1, () => out.writeVarintField(1, width));
  };
  const writeTensorType = (): void => {
    out.writeVarintField(1, FLOAT);
    nested(out, 2, writeShape);
  };
  out.writeStringField(1, name);
  nested(out, 2, () => nested(out, 1, writeTensorType));
}

function tensor({ name, dims, values }: OnnxConstant): Pieces {
  const head = encoded((out) => {
    for (const size of dims) out.writeVarintField(1, size);
    out.writeVarintField(2, values instanceof Float32Array ? FLOAT : INT64);
    out.writeStringField(8, name);
  });
  return [head, ...field(9, [bytesOf(values)])];
}
