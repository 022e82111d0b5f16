// Each op's WGSL, with what to bind to it and how many workgroups to start.
import collectSource from '../../../shaders/collect.wgsl?raw';
import columnSumSource from '../../../shaders/column-sum.wgsl?raw';
import gatherSource from '../../../shaders/gather.wgsl?raw';
import castSource from '../../../shaders/cast.wgsl?raw';
import lanesSource from '../../../shaders/lanes.wgsl?raw';
import mapSource from '../../../shaders/map.wgsl?raw';
import recordLossSource from '../../../shaders/record-loss.wgsl?raw';
import rescaleSource from '../../../shaders/rescale.wgsl?raw';
import reshapeSource from '../../../shaders/reshape.wgsl?raw';
import rowSumSource from '../../../shaders/row-sum.wgsl?raw';
import scatterSource from '../../../shaders/scatter.wgsl?raw';
import softmaxCeSource from '../../../shaders/softmax-ce.wgsl?raw';
import softmaxSource from '../../../shaders/softmax.wgsl?raw';
import { roundUp } from '../../base/units.ts';
import { pickDistances, rowCode } from '../layout.ts';
import { byKind, type ByKind, type Op, type Tensor } from '../ops.ts';
import { gemmTemplate, type GemmSetting } from './gemm.ts';
import { bindLossScale, reads, writes, type Template } from './kernel.ts';
import { strideOf, type GpuTensor } from './layout.ts';

/** An invocation to a quad, in workgroups of 16 quads by 4 rows. */
const byQuad = (out: Tensor) => (rows: number) => [Math.ceil(out.cols / 64), Math.ceil(rows / 4)] as const;
const byRow: Template['workgroups'] = (rows) => [roundUp(rows, 4)];

const TEMPLATES: ByKind<Op, [GemmSetting], Template> = {
  gemm: gemmTemplate,
  map: ({ source, out }) => ({
    source: mapSource,
    bindings: [reads('source', source)],
    parts: (source as GpuTensor).parts,
    workgroups: byQuad(out),
  }),
  columnSum: ({ source, out }) => ({
    source: columnSumSource,
    bindings: [reads('source', source)],
    inner: rowCode(source),
    workgroups: () => [Math.ceil(out.cols / 16)],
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
    workgroups: (frames) => [Math.ceil(frames / 64)],
  }),
  softmaxCe: ({ scores, targets, results }) => ({
    source: lanesSource + softmaxCeSource,
    bindings: [reads('scores', scores), reads('targets', targets), writes('results', results, 'f32')],
    workgroups: byRow,
  }),
};

export function templateOf(op: Op, setting: GemmSetting): Template {
  const template = byKind(TEMPLATES, op, setting);
  const out = writes('out', op.out, op.out.kind === 'table' ? 'f32' : 'vec4f');
  return { ...template, bindings: [...template.bindings, out] };
}

export function castTemplate(source: Tensor): Template {
  return { source: castSource, bindings: [reads('source', source)], workgroups: byQuad(source) };
}

export function rescalingTemplate(lossScale: Tensor): Template {
  return { source: rescaleSource, bindings: [bindLossScale(lossScale)], workgroups: () => [1] };
}
