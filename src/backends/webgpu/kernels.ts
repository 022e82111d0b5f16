// Each op as WGSL, with what to bind to it and how many workgroups to start.
import Mustache from 'mustache';
import columnSumSource from '../../../shaders/column-sum.wgsl?raw';
import commonSource from '../../../shaders/common.wgsl?raw';
import gatherSource from '../../../shaders/gather.wgsl?raw';
import gemmSource from '../../../shaders/gemm.wgsl?raw';
import mapSource from '../../../shaders/map.wgsl?raw';
import scatterSource from '../../../shaders/scatter.wgsl?raw';
import softmaxCeSource from '../../../shaders/softmax-ce.wgsl?raw';
import stagesSource from '../../../shaders/stages.wgsl?raw';
import { roundUp } from '../../base/units.ts';
import { LOG_FLOOR, NO_PICK } from '../constants.ts';
import { pickDistances } from '../layout.ts';
import { byKind, isBroadcast, type ByKind, type Op, type Stage, type Tensor } from '../ops.ts';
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
  readonly shape: readonly [number, number, number];
  /** For an output of this many rows. */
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

const rowsOf = (tensor: Tensor): number => (tensor.kind === 'batch' ? 0 : tensor.rows);
const range = (length: number): number[] => [...Array(length).keys()];
/** An invocation to a quad, in workgroups of 16 quads by 4 rows. */
const byQuad = (out: Tensor) => (rows: number) => [Math.ceil(out.cols / 64), Math.ceil(rows / 4)] as const;
const byRow: Kernel['workgroups'] = (rows) => [roundUp(rows, 4), 1];

const TEMPLATES: ByKind<Op, [Variant], Template> = {
  gemm({ form, a, b, out }, { group, tile }) {
    const [transposeA, transposeB] = [form === 'TN', form === 'NT'];
    const view = {
      factors: [
        { name: 'a', axis: 'y', extent: 'live(shape.rows)', transposed: transposeA, alongRows: !transposeA },
        { name: 'b', axis: 'x', extent: 'shape.cols', transposed: transposeB, alongRows: transposeB },
      ],
      rows: range(tile.rows),
      cols: range(tile.cols),
      blocks: range(tile.rows).flatMap((i) => range(tile.cols).map((j) => ({ i, j }))),
    };
    return {
      source: gemmSource,
      view,
      bindings: [reads('a', a), reads('b', b)],
      inner: transposeA ? rowsOf(a) : a.cols,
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
    inner: rowsOf(source),
    workgroups: () => [Math.ceil(out.cols / 16), 1],
  }),
  gather: ({ source, examples, picks, out }) => ({
    source: gatherSource,
    view: { indexed: examples !== undefined, noPick: NO_PICK },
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
  softmaxCe: ({ scores, targets, results }) => ({
    source: softmaxCeSource,
    view: { logFloor: LOG_FLOOR },
    bindings: [reads('scores', scores), reads('targets', targets), writes('results', results, 'f32')],
    workgroups: byRow,
  }),
};

/** A line of `store` in shaders/stages.wgsl, given the operand's value there. */
const STAGE_CODE: ByKind<Stage, [string], string> = {
  add: (_, operand) => `x += ${operand};`,
  multiply: (_, operand) => `x *= ${operand};`,
  sigmoid: () => 'x = sigmoid(x);',
  sigmoidSlope: (_, y) => `x = sigmoidSlope(x, ${y});`,
  sgd: ({ decays }, velocity) =>
    `x += knobs.momentum * ${velocity}; ${velocity} = x; x = sgd(out[at], x, ${decays ? 'knobs.decay' : '0.0'});`,
};

export function kernelOf(op: Op, variant: Variant): Kernel {
  const { source, view, bindings, inner = 0, workgroups } = byKind(TEMPLATES, op, variant);
  bindings.push(writes('out', op.out));
  const stages = ('stages' in op ? op.stages : []).map((stage, i) => {
    if (!('operand' in stage)) return byKind(STAGE_CODE, stage, '');
    bindings.push((stage.kind === 'sgd' ? writes : reads)(`operand${i}`, stage.operand));
    return byKind(STAGE_CODE, stage, `operand${i}[${isBroadcast(stage.operand) ? 'quad' : 'at'}]`);
  });
  const template = [commonSource, 'stages' in op ? stagesSource : '', source].join('\n');
  const numbered = bindings.map((binding, i) => ({ ...binding, binding: i + 1 }));
  const code = Mustache.render(template, { ...variant, ...view, stages, bindings: numbered });
  return { code, bindings, shape: [rowsOf(op.out), op.out.cols, inner], workgroups };
}
