// Each op's WGSL, with what to bind to it and how many workgroups to start.
import collectSource from '../../../shaders/collect.wgsl?raw';
import columnSumSource from '../../../shaders/column-sum.wgsl?raw';
import concatSource from '../../../shaders/concat.wgsl?raw';
import layerNormSource from '../../../shaders/layer-norm.wgsl?raw';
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
import {
  argumentsOf,
  byKind,
  type ByKind,
  type LayerNorm,
  type LayerNormGradient,
  type Op,
  type Tensor,
} from '../ops.ts';
import { gemmTemplate, type GemmSetting } from './gemm.ts';
import { bindLossScale, byQuad, lanesOf, reads, TERMS_AHEAD, writes, type Template } from './kernel.ts';
import { strideOf, type GpuTensor } from './layout.ts';
import { TIME_TEMPLATES } from './time-templates.ts';

const byRow: Template['workgroups'] = (rows) => [roundUp(rows, 4)];

/** On a GPU, 8 invocations read a whole cache line of a row, and more share it if each still gets several quads. */
function normalising(op: LayerNorm | LayerNormGradient, { abilities }: GemmSetting): Template {
  const sharers = abilities.software ? 1 : ([64, 32, 16].find((count) => 16 * count <= op.out.cols) ?? 8);
  return {
    source: layerNormSource,
    view: { epsilon: op.epsilon, backward: op.kind === 'layerNormGradient', sharers, shared: sharers > 1 },
    bindings: argumentsOf(op).map(({ name, tensor }) => reads(name, tensor!)),
    workgroups: (rows) => [Math.ceil((roundUp(rows, 4) * sharers) / lanesOf(abilities))],
  };
}

const TEMPLATES: ByKind<Op, [GemmSetting], Template | Template[]> = {
  ...TIME_TEMPLATES,
  gemm: gemmTemplate,
  map: ({ source, out }) => ({
    source: mapSource,
    bindings: [reads('source', source)],
    parts: (source as GpuTensor).parts,
    workgroups: byQuad(out),
  }),
  columnSum: ({ source, lessRows, out }) => ({
    source: columnSumSource,
    view: { divides: lessRows !== undefined, lessRows, ahead: TERMS_AHEAD },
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
  concat: ({ source, second, out }) => ({
    source: concatSource,
    view: { aligned: source.cols % 4 === 0 },
    bindings: [reads('source', source), reads('second', second)],
    inner: source.cols,
    workgroups: byQuad(out),
  }),
  layerNorm: normalising,
  layerNormGradient: normalising,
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

/** Most ops are one kernel. */
export function templatesOf(op: Op, setting: GemmSetting): Template[] {
  const out = writes('out', op.out, op.out.kind === 'table' ? 'f32' : 'vec4f');
  return [byKind(TEMPLATES, op, setting)]
    .flat()
    .map((template) => ({ ...template, bindings: [...template.bindings, out] }));
}

export function castTemplate(source: Tensor): Template {
  return { source: castSource, bindings: [reads('source', source)], workgroups: byQuad(source) };
}

export function rescalingTemplate(lossScale: Tensor): Template {
  return { source: rescaleSource, bindings: [bindLossScale(lossScale)], workgroups: () => [1] };
}
