// The WGSL of the ops that look along time. Their settings are compiled in, so that loops unroll.
import attentionSource from '../../../shaders/attention.wgsl?raw';
import columnSumSource from '../../../shaders/column-sum.wgsl?raw';
import ctcSource from '../../../shaders/ctc.wgsl?raw';
import depthwiseSource from '../../../shaders/depthwise.wgsl?raw';
import foldSource from '../../../shaders/fold.wgsl?raw';
import gruSource from '../../../shaders/gru.wgsl?raw';
import lanesSource from '../../../shaders/lanes.wgsl?raw';
import locateSource from '../../../shaders/locate.wgsl?raw';
import lstmSource from '../../../shaders/lstm.wgsl?raw';
import poolSource from '../../../shaders/pool.wgsl?raw';
import recurrenceSource from '../../../shaders/recurrence.wgsl?raw';
import rotateSource from '../../../shaders/rotate.wgsl?raw';
import segmentsSource from '../../../shaders/segments.wgsl?raw';
import spreadSource from '../../../shaders/spread.wgsl?raw';
import unfoldSource from '../../../shaders/unfold.wgsl?raw';
import { range } from '../../base/lists.ts';
import { roundUp } from '../../base/units.ts';
import { CTC_FLOOR } from '../constants.ts';
import { rowCode } from '../layout.ts';
import { argumentsOf, rowsOn, type ByKind } from '../ops.ts';
import {
  GATES,
  type Attention,
  type AttentionGradient,
  type Fold,
  type Recurrence,
  type RecurrenceGradient,
  type TimeOp,
  type Unfold,
} from '../time-ops.ts';
import type { GemmSetting } from './gemm.ts';
import { byQuad, lanesOf, reads, TERMS_AHEAD, writes, type Binding, type Template } from './kernel.ts';
import { strideOf } from './layout.ts';

/** The most invocations that WebGPU promises a workgroup. */
const MAX_INVOCATIONS = 256;
/** The quads of workgroup memory that it promises. */
const WORKGROUP_QUADS = 1024;

/** The tensors that are not read in quads. */
const TYPES: Record<string, Binding['type']> = {
  segments: 'vec2i',
  transcripts: 'vec2i',
  tokens: 'i32',
  trellis: 'vec2f',
  results: 'f32',
  logSums: 'f32',
  bias: 'f32',
  biasGradient: 'f32',
};

/** Binds the op's tensors under their own names, but for those that this kernel does without. */
function templateFor(op: TimeOp, source: string, view: object, unused: readonly string[] = []): Template {
  const bindings = argumentsOf(op).flatMap(({ name, access, tensor }) =>
    tensor && !unused.includes(name) ? (access === 'reads' ? reads : writes)(name, tensor, TYPES[name]) : [],
  );
  const has = (wanted: string): boolean => bindings.some(({ name }) => name === wanted);
  return {
    source: segmentsSource + source,
    view: {
      hasSegments: has('segments'),
      hasPlaces: has('places'),
      hasVector: has('vector'),
      taps: 'offsets' in op && { offsets: op.offsets, count: op.offsets.length },
      byQuad: true,
      ...view,
    },
    bindings,
    workgroups: byQuad(op.out),
  };
}

function tapsView({ stride, edges }: Fold | Unfold, width: number): object {
  return { stride, repeats: edges === 'repeat', aligned: width % 4 === 0 };
}

function attending(
  op: Attention | AttentionGradient,
  { abilities }: GemmSetting,
  pass: string,
  unused: string[] = [],
): Template {
  const { source, bias, heads, left, right } = op;
  const biased = bias && { reach: (bias.cols - 1) / 2, biasStride: strideOf(bias) };
  const view = {
    heads,
    head: range(source.cols / 3 / heads / 4),
    before: pass === 'toKeys' ? right : left,
    after: pass === 'toKeys' ? left : right,
    workgroupQuads: WORKGROUP_QUADS,
    biased,
    [pass]: true,
    byQuad: false,
  };
  return {
    ...templateFor(op, attentionSource, view, ['segments', ...unused]),
    bypassesPut: true,
    workgroups: (rows) => [Math.ceil(rows / lanesOf(abilities)), heads],
  };
}

function recurring(op: Recurrence | RecurrenceGradient, { abilities }: GemmSetting): Template {
  const { cell, weights, reversed, cellLimit } = op;
  const backward = op.kind === 'recurrenceGradient';
  const quads = weights.rows / 4;
  const blocks = [4, 2, 1].find((count) => quads % count === 0)!;
  const depth = backward ? GATES[cell] * quads : quads;
  const view = {
    backward,
    depth,
    staged: !abilities.software && 4 * depth <= WORKGROUP_QUADS,
    ahead: range(abilities.software ? 1 : blocks).map((i) => ({ i })),
    across: range(abilities.software ? blocks : 1).map((j) => ({ j })),
    segments: range(4).map((s) => ({ s })),
    invocations: abilities.software
      ? lanesOf(abilities)
      : Math.min(roundUp(weights.rows, 32), MAX_INVOCATIONS),
    quads,
    gates: GATES[cell],
    direction: reversed === backward ? 1 : -1,
    passed: backward && cell === 'gru' ? 'productGradient' : 'out',
    cellLimit: cellLimit.toExponential(),
    four: range(4),
    byQuad: false,
  };
  return {
    ...templateFor(
      op,
      recurrenceSource + { lstm: lstmSource, gru: gruSource }[cell],
      view,
      backward && cell === 'gru' ? ['vector'] : [],
    ),
    bypassesPut: true,
    workgroups: (_, params) => [Math.ceil(rowsOn(params, 1) / 4)],
  };
}

export const TIME_TEMPLATES: ByKind<TimeOp, [GemmSetting], Template | Template[]> = {
  ctc: (op, { abilities }) => ({
    ...templateFor(op, lanesSource + ctcSource, {
      width: abilities.software ? lanesOf(abilities) : MAX_INVOCATIONS,
      floor: CTC_FLOOR,
      byQuad: false,
    }),
    inner: strideOf(op.trellis) / 2,
    bypassesPut: true,
    workgroups: (_, params) => [rowsOn(params, 1)],
  }),
  locate: (op) => templateFor(op, locateSource, {}),
  unfold: (op) => ({ ...templateFor(op, unfoldSource, tapsView(op, op.source.cols)), inner: op.source.cols }),
  fold: (op) => templateFor(op, foldSource, tapsView(op, op.out.cols)),
  pool: (op) => templateFor(op, poolSource, { window: op.window, [op.reduction]: true }),
  spread: (op) => templateFor(op, spreadSource, { window: op.window, shared: op.shared }),
  depthwise: (op) =>
    templateFor(op, depthwiseSource, { each: op.offsets.map((offset, j) => ({ offset, j })) }),
  depthwiseGradient: (op) => ({
    ...templateFor(op, depthwiseSource + columnSumSource, {
      tapped: true,
      ahead: TERMS_AHEAD,
      byQuad: false,
    }),
    inner: rowCode(op.source),
    workgroups: (taps) => [Math.ceil(op.out.cols / 16), 1, taps],
  }),
  rotate(op) {
    const template = templateFor(op, rotateSource, { headQuads: op.headSize / 4, inverse: op.inverse });
    return {
      ...template,
      bindings: [...template.bindings, reads('angles', new Int32Array(op.angles.buffer))],
    };
  },
  attention: (op, setting) => attending(op, setting, 'forward'),
  attentionGradient: (op, setting) => [
    attending(op, setting, 'toQueries'),
    attending(op, setting, 'toKeys', ['result', 'biasGradient']),
  ],
  recurrence: recurring,
  recurrenceGradient: recurring,
};
