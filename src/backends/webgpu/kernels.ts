// Each op as WGSL, with what to bind to it and how many workgroups to start.
import Mustache from 'mustache';
import collectSource from '../../../shaders/collect.wgsl?raw';
import columnSumSource from '../../../shaders/column-sum.wgsl?raw';
import commonSource from '../../../shaders/common.wgsl?raw';
import gatherSource from '../../../shaders/gather.wgsl?raw';
import gemmSource from '../../../shaders/gemm.wgsl?raw';
import mapSource from '../../../shaders/map.wgsl?raw';
import lanesSource from '../../../shaders/lanes.wgsl?raw';
import recordLossSource from '../../../shaders/record-loss.wgsl?raw';
import reshapeSource from '../../../shaders/reshape.wgsl?raw';
import rowSumSource from '../../../shaders/row-sum.wgsl?raw';
import softmaxSource from '../../../shaders/softmax.wgsl?raw';
import scatterSource from '../../../shaders/scatter.wgsl?raw';
import softmaxCeSource from '../../../shaders/softmax-ce.wgsl?raw';
import stagesSource from '../../../shaders/stages.wgsl?raw';
import { roundUp } from '../../base/units.ts';
import { GOLDEN, LOG_FLOOR, NO_PICK } from '../constants.ts';
import { pickDistances, rowCode } from '../layout.ts';
import { byKind, stagesOf, type ByKind, type Op, type Tensor } from '../ops.ts';
import { isBroadcast, isUpdate, MAX_STAGES, type StageKind } from '../stages.ts';
import { strideOf } from './layout.ts';
import type { Variant } from './variants.ts';

export interface Binding {
  readonly name: string;
  /** A tensor, or a constant table. */
  readonly data: Tensor | Int32Array;
  readonly type: 'vec4f' | 'vec4i' | 'vec2f' | 'f32';
  readonly access: 'read' | 'read_write';
}

export interface Kernel {
  /** Holds no sizes, so ops that differ only in those share a pipeline. */
  readonly code: string;
  /** From binding 1 on. */
  readonly bindings: readonly Binding[];
  /** The `Shape` of shaders/common.wgsl. */
  readonly shape: Int32Array;
  /** For this many rows of the output, or this many frames if it is a table. */
  workgroups(rows: number): readonly [number, number];
}

interface Template {
  readonly source: string;
  readonly view?: object;
  readonly bindings: Binding[];
  readonly inner?: number;
  readonly workgroups: Kernel['workgroups'];
}

function reads(name: string, data: Binding['data'], type: Binding['type'] = 'vec4f'): Binding {
  return { name, data, type, access: 'read' };
}

function writes(name: string, data: Tensor, type: Binding['type'] = 'vec4f'): Binding {
  return { name, data, type, access: 'read_write' };
}

/** An invocation to a quad, in workgroups of 16 quads by 4 rows. */
const byQuad = (out: Tensor) => (rows: number) => [Math.ceil(out.cols / 64), Math.ceil(rows / 4)] as const;
const byRow: Kernel['workgroups'] = (rows) => [roundUp(rows, 4), 1];

const CONSTANTS = { maxStages: MAX_STAGES, logFloor: LOG_FLOOR, noPick: NO_PICK, golden: GOLDEN };

const TEMPLATES: ByKind<Op, [Variant], Template> = {
  gemm({ form, a, b, out }, { group, tile, quad }) {
    const [transposeA, transposeB] = [form === 'TN', form === 'NT'];
    const view = {
      factors: [
        {
          name: 'a',
          axis: 'y',
          extent: 'live(shape.rows)',
          transposed: transposeA,
          alongRows: !transposeA,
          shared: quad,
        },
        { name: 'b', axis: 'x', extent: 'shape.cols', transposed: transposeB, alongRows: transposeB },
      ],
      rows: Array.from({ length: tile.rows }, (_, i) => ({ i })),
      cols: Array.from({ length: tile.cols }, (_, j) => ({ j })),
    };
    return {
      source: gemmSource,
      view,
      bindings: [reads('a', a), reads('b', b)],
      inner: transposeA ? rowCode(a) : a.cols,
      workgroups: (rows) => [
        Math.ceil(out.cols / (4 * tile.cols * group.cols)),
        Math.ceil(rows / (4 * tile.rows * group.rows)),
      ],
    };
  },
  map: ({ source, out }) => ({
    source: mapSource,
    bindings: [reads('source', source)],
    workgroups: byQuad(out),
  }),
  columnSum: ({ source, out }) => ({
    source: columnSumSource,
    bindings: [reads('source', source)],
    inner: rowCode(source),
    workgroups: () => [Math.ceil(out.cols / 16), 1],
  }),
  rowSum: ({ source }) => ({
    source: lanesSource + rowSumSource,
    bindings: [reads('source', source)],
    inner: source.cols,
    workgroups: byRow,
  }),
  reshape: ({ source, out }) => ({
    source: reshapeSource,
    bindings: [reads('source', source, 'f32')],
    inner: source.cols,
    workgroups: byQuad(out),
  }),
  gather: ({ source, examples, picks, out }) => ({
    source: gatherSource,
    view: { indexed: examples !== undefined },
    bindings: [
      reads('source', source, 'f32'),
      reads('picks', pickDistances(picks, strideOf(source), strideOf(out)), 'vec4i'),
      ...(examples ? [reads('examples', examples, 'vec4i')] : []),
    ],
    inner: strideOf(source),
    workgroups: byQuad(out),
  }),
  scatter: ({ source, examples }) => ({
    source: scatterSource,
    bindings: [reads('source', source, 'vec2f'), reads('examples', examples, 'vec4i')],
    workgroups: byRow,
  }),
  collect: ({ source, examples, entries }) => ({
    source: collectSource,
    bindings: [
      reads('source', source, 'f32'),
      reads('examples', examples, 'vec4i'),
      reads('entries', entries, 'vec2f'),
    ],
    inner: strideOf(source),
    workgroups: byRow,
  }),
  softmax: ({ source }) => ({
    source: lanesSource + softmaxSource,
    bindings: [reads('scores', source)],
    workgroups: byRow,
  }),
  recordLoss: ({ source }) => ({
    source: recordLossSource,
    bindings: [reads('source', source)],
    workgroups: (frames) => [Math.ceil(frames / 64), 1],
  }),
  softmaxCe: ({ scores, targets, results }) => ({
    source: lanesSource + softmaxCeSource,
    bindings: [reads('scores', scores), reads('targets', targets), writes('results', results, 'f32')],
    workgroups: byRow,
  }),
};

interface StageTerms {
  /** The operands' values at the place being stored. */
  readonly operands: readonly string[];
  /** The first operand's array. */
  readonly array: string;
  readonly constants: string;
}

/** A line of `store` in shaders/stages.wgsl. */
const STAGE_CODE: Record<StageKind, (terms: StageTerms) => string> = {
  add: ({ operands: [y], constants }) => `x += ${constants}.x * ${y};`,
  multiply: ({ operands: [y] }) => `x *= ${y};`,
  scale: ({ constants }) => `x *= ${constants}.x;`,
  sigmoid: () => 'x = sigmoid(x);',
  sigmoidSlope: ({ operands: [y] }) => `x = sigmoidSlope(x, ${y});`,
  tanh: () => 'x = safeTanh(x);',
  tanhSlope: ({ operands: [y] }) => `x = tanhSlope(x, ${y});`,
  relu: () => 'x = relu(x);',
  reluSlope: ({ operands: [y] }) => `x = reluSlope(x, ${y});`,
  log: () => 'x = flooredLog(x);',
  logSlope: ({ operands: [input] }) => `x = logSlope(x, ${input});`,
  dropout: ({ constants }) => `x = dropout(x, row * shape.cols + columnsOf(quad), ${constants});`,
  clip: ({ array, constants }) => `x = clip(x, ${array}[0].x, ${constants}.x);`,
  sgd: ({ operands: [v], constants }) =>
    `x += knobs.momentum * ${v}; ${v} = x; x = descend(out[at], x, ${constants});`,
  adam: ({ operands: [m, s], constants }) =>
    `${m} = blend(${m}, x, knobs.momentum); ${s} = blend(${s}, x * x, knobs.beta2); ` +
    `x = descend(out[at], ${m} / (sqrt(${s}) + knobs.epsilon), ${constants});`,
};

export function kernelOf(op: Op, variant: Variant): Kernel {
  const { source, view, bindings, inner = 0, workgroups } = byKind(TEMPLATES, op, variant);
  bindings.push(writes('out', op.out, op.out.kind === 'table' ? 'f32' : 'vec4f'));
  const shape = new Int32Array(4 + 4 * MAX_STAGES);
  shape.set([rowCode(op.out), op.out.cols, inner]);

  const stages = stagesOf(op).map((stage, i) => {
    new Float32Array(shape.buffer).set(stage.constants, 4 + 4 * i);
    const operands = stage.operands.map((operand, j) => {
      bindings.push((isUpdate(stage) ? writes : reads)(`operand${i}_${j}`, operand));
      return `operand${i}_${j}[${isBroadcast(operand) && !isUpdate(stage) ? 'quad' : 'at'}]`;
    });
    return STAGE_CODE[stage.kind]({ operands, array: `operand${i}_0`, constants: `shape.constants[${i}]` });
  });
  const code = Mustache.render([commonSource, 'stages' in op ? stagesSource : '', source].join('\n'), {
    ...CONSTANTS,
    ...variant,
    ...view,
    stages,
    bindings: bindings.map((binding, i) => ({ ...binding, binding: i + 1 })),
  });
  return { code, bindings, shape, workgroups };
}
