// Puts a template together with its bindings, its epilogue and the f16 copy of its output.
import Mustache from 'mustache';
import commonSource from '../../../shaders/common.wgsl?raw';
import halfSource from '../../../shaders/half.wgsl?raw';
import epilogueSource from '../../../shaders/epilogue.wgsl?raw';
import pointwiseSource from '../../../shaders/pointwise.wgsl?raw';
import { range } from '../../base/lists.ts';
import { GOLDEN, LOG_FLOOR, NO_PICK } from '../constants.ts';
import { rowCode } from '../layout.ts';
import { liveRows, rowsOn, type StepParams, type Tensor } from '../ops.ts';
import { isBroadcast, isUpdate, MAX_EPILOGUE, type Pointwise, type PointwiseKind } from '../pointwise.ts';
import type { Abilities } from './adapter.ts';
import type { GpuTensor } from './layout.ts';

export interface Binding {
  readonly name: string;
  /** A tensor, or a constant table. */
  readonly data: GpuTensor | Int32Array;
  readonly type: 'vec4f' | 'vec4h' | 'vec4i' | 'vec2f' | 'vec2i' | 'f32' | 'i32' | 'LossScale';
  readonly access: 'read' | 'read_write';
}

/** The f16 copy of a tensor. That of a gradient is multiplied by a loss scale. */
export interface Copy {
  readonly tensor: GpuTensor;
  readonly lossScale?: Tensor;
}

type Grid = readonly [number, number?, number?];

export interface Template {
  readonly source: string;
  readonly view?: object;
  readonly directives?: readonly string[];
  readonly bindings: readonly Binding[];
  readonly inner?: number;
  readonly parts?: number;
  /** It writes `out` itself, and not through `put`, so another kernel must make the f16 copy. */
  readonly bypassesPut?: boolean;
  /** For this many rows of the output, or of the op's source if the output is a table. */
  workgroups(rows: number, params: StepParams): Grid;
}

export interface Kernel {
  /** Holds no sizes, so ops that differ only in those share a pipeline. */
  readonly code: string;
  /** From binding 1 on. */
  readonly bindings: readonly Binding[];
  /** The `Shape` of shaders/common.wgsl. */
  readonly shape: Int32Array;
  workgroups(params: StepParams): Grid;
}

export function reads(name: string, data: Binding['data'], type: Binding['type'] = 'vec4f'): Binding {
  return { name, data, type, access: 'read' };
}

export function writes(name: string, data: GpuTensor, type: Binding['type'] = 'vec4f'): Binding {
  return { name, data, type, access: 'read_write' };
}

/** An invocation to a quad, in workgroups of 16 quads by 4 rows. */
export const byQuad = (out: Tensor) => (rows: number) =>
  [Math.ceil(out.cols / 64), Math.ceil(rows / 4)] as const;

/** Invocations that share a row or a column in a reduction. */
export const lanesOf = ({ software }: Abilities): number => (software ? 4 : 64);

/** The terms that a column sum reads before it adds any. */
export const TERMS_AHEAD = range(8);

const isBatch = (data: Binding['data']): data is Tensor => 'kind' in data && data.kind === 'batch';

export const bindLossScale = (tensor: Tensor): Binding => writes('loss', tensor, 'LossScale');

const CONSTANTS = { maxEpilogue: MAX_EPILOGUE, logFloor: LOG_FLOOR, noPick: NO_PICK, golden: GOLDEN };

interface PointwiseTerms {
  /** The operands' values at the place being stored. */
  readonly operands: readonly string[];
  /** The first operand's array. */
  readonly array: string;
  readonly constants: string;
}

/** A line of `store` in shaders/epilogue.wgsl. */
const POINTWISE_CODE: Record<PointwiseKind, (terms: PointwiseTerms) => string> = {
  add: ({ operands: [y], constants }) => `x += ${constants}.x * ${y};`,
  multiply: ({ operands: [y] }) => `x *= ${y};`,
  divide: ({ operands: [y] }) => `x /= ${y};`,
  equals: ({ operands: [y] }) => `x = vec4f(x == ${y});`,
  max: ({ operands: [y] }) => `x = max(x, ${y});`,
  power: ({ constants }) => `x = power(x, ${constants}.x, ${constants}.y != 0.0);`,
  root: ({ constants }) => `x = sqrt(x + ${constants}.x);`,
  scale: ({ constants }) => `x *= ${constants}.x;`,
  sigmoid: () => 'x = sigmoid(x);',
  sigmoidDerivative: ({ operands: [y] }) => `x = sigmoidDerivative(x, ${y});`,
  tanh: () => 'x = safeTanh(x);',
  tanhDerivative: ({ operands: [y] }) => `x = tanhDerivative(x, ${y});`,
  relu: () => 'x = relu(x);',
  reluDerivative: ({ operands: [y] }) => `x = reluDerivative(x, ${y});`,
  gelu: () => 'x *= normalShare(x);',
  geluDerivative: ({ operands: [input] }) => `x = geluDerivative(x, ${input});`,
  swish: () => 'x *= sigmoid(x);',
  swishDerivative: ({ operands: [input] }) => `x = swishDerivative(x, ${input});`,
  log: () => 'x = flooredLog(x);',
  logDerivative: ({ operands: [input] }) => `x = logDerivative(x, ${input});`,
  dropout: ({ constants }) => `x = dropout(x, row * shape.cols + columnsOf(quad), ${constants});`,
  clip: ({ array, constants }) => `x = clip(x, ${array}[0].x, ${constants}.x);`,
  track: ({ constants }) => `x = out[at] + ${constants}.x * (x - out[at]);`,
  sgd: ({ operands: [v], constants }) =>
    `x += params.momentum * ${v}; ${v} = x; x = descend(out[at], x, ${constants});`,
  adam: ({ operands: [m, s], constants }) =>
    `${m} = blend(${m}, x, params.momentum); ${s} = blend(${s}, x * x, params.beta2); ` +
    `x = descend(out[at], ${m} / (sqrt(${s}) + params.epsilon), ${constants});`,
};

/** Where a kernel's results go. */
export interface Destination {
  /** Gives the kernel its size. */
  readonly out: Tensor;
  /** Absent if the template does not store through an epilogue. */
  readonly epilogue?: readonly Pointwise[];
  readonly copy?: Copy;
}

export function kernelOf(
  template: Template,
  { out, epilogue, copy }: Destination,
  abilities: Abilities,
): Kernel {
  const { source, view, directives = [], inner = 0, parts = 1 } = template;
  const bindings = [...template.bindings];
  const isBound = (wanted: string): boolean => bindings.some(({ name }) => name === wanted);
  if (copy) bindings.push(writes('copy', copy.tensor, 'vec4h'));
  if (copy?.lossScale && !isBound('loss')) bindings.push(bindLossScale(copy.lossScale));

  const shape = new Int32Array(4 + 4 * MAX_EPILOGUE);
  shape.set([rowCode(out), out.cols, inner, parts]);
  const epilogueLines = epilogue?.map((pointwise, i) => {
    new Float32Array(shape.buffer).set(pointwise.constants, 4 + 4 * i);
    const operands = pointwise.operands.map((operand, j) => {
      bindings.push((isUpdate(pointwise) ? writes : reads)(`operand${i}_${j}`, operand));
      return `operand${i}_${j}[${isBroadcast(operand) && !isUpdate(pointwise) ? 'quad' : 'at'}]`;
    });
    return POINTWISE_CODE[pointwise.kind]({
      operands,
      array: `operand${i}_0`,
      constants: `shape.constants[${i}]`,
    });
  });

  const half = bindings.some(({ type }) => type === 'vec4h' || type === 'LossScale');
  const sources = [
    commonSource,
    pointwiseSource,
    half ? halfSource : '',
    epilogue ? epilogueSource : '',
    source,
  ];
  const { axis = 0 } = [out, ...template.bindings.map(({ data }) => data)].find(isBatch) ?? {};
  const code = Mustache.render(sources.join('\n'), {
    ...CONSTANTS,
    ...view,
    software: abilities.software,
    axis,
    lanes: lanesOf(abilities),
    directives: half ? ['enable f16', ...directives] : directives,
    bindings: bindings.map((binding, i) => ({ ...binding, binding: i + 1 })),
    epilogue: epilogueLines,
    writesQuads: isBound('out') && out.kind !== 'table',
    hasLoss: isBound('loss'),
    copy: copy && { isGradient: copy.lossScale !== undefined },
  });
  const rowsFor = (params: StepParams): number =>
    out.kind === 'table' ? rowsOn(params, axis) : liveRows(out, params);
  return { code, bindings, shape, workgroups: (params) => template.workgroups(rowsFor(params), params) };
}
