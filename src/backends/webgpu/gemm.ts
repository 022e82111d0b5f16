// Fills in the gemm's template.
import blocksSource from '../../../shaders/gemm-blocks.wgsl?raw';
import matricesSource from '../../../shaders/gemm-matrices.wgsl?raw';
import slabsSource from '../../../shaders/gemm-slabs.wgsl?raw';
import gemmSource from '../../../shaders/gemm.wgsl?raw';
import { range } from '../../base/lists.ts';
import { rowCode } from '../layout.ts';
import type { Gemm, Tensor } from '../ops.ts';
import type { Abilities } from './adapter.ts';
import { bindLossScale, reads, type Copy, type Template } from './kernel.ts';
import { invocationsOf, workgroupsOf, type Candidate } from './tilings.ts';

export interface GemmSetting {
  readonly abilities: Abilities;
  candidateFor(op: Gemm): Candidate;
  /** In mixed precision, those of every factor. */
  readonly copies: ReadonlyMap<Tensor, Copy>;
}

const DIRECTIVES = {
  quads: ['enable subgroups'],
  matrices: [
    'enable subgroups',
    'enable chromium_experimental_subgroup_matrix',
    // What depends on a subgroup's number is the same throughout the subgroup.
    'diagnostic(off, chromium.subgroup_matrix_uniformity)',
  ],
};

export function gemmTemplate(op: Gemm, { abilities, candidateFor, copies }: GemmSetting): Template {
  const { form, a, b, out } = op;
  const candidate = candidateFor(op);
  const { group, tile, depth, uses, paired, parts, matrices } = candidate;
  const invocations = invocationsOf(candidate, abilities);
  const fetches = (span: number): object[] =>
    range((4 * span * (depth ?? 0)) / invocations).map((n) => ({ n }));
  const type = copies.has(a) ? 'vec4h' : 'vec4f';
  const lossScale = copies.get(a)?.lossScale ?? copies.get(b)?.lossScale;

  const left = {
    name: 'a',
    axis: 'y',
    extent: 'live(shape.rows)',
    transposed: form === 'TN',
    // Whether the summed dimension runs along the rows in memory.
    alongRows: form !== 'TN',
    fetches: fetches(group.rows * tile.rows),
    shared: uses === 'quads',
  };
  const right = {
    name: 'b',
    axis: 'x',
    extent: 'shape.cols',
    transposed: form === 'NT',
    alongRows: form === 'NT',
    fetches: fetches(group.cols * tile.cols),
  };
  return {
    source: [gemmSource, depth ? slabsSource : '', matrices ? matricesSource : blocksSource].join('\n'),
    directives: uses && DIRECTIVES[uses],
    view: {
      group,
      tile,
      invocations,
      matrices,
      layers: range(depth ?? (paired ? 2 : 1)).map((k) => ({ k })),
      type,
      depth: depth ?? 1,
      staged: depth !== undefined,
      slabType: matrices?.componentType ?? 'f32',
      swapsRows: left.shared && !left.transposed,
      swapsK: left.shared && left.transposed,
      scaled: lossScale !== undefined,
      factors: [left, right],
      rows: range((4 * tile.rows) / (matrices?.M ?? 4)).map((i) => ({ i })),
      cols: range((4 * tile.cols) / (matrices?.N ?? 4)).map((j) => ({ j })),
      four: range(4),
    },
    bindings: [
      reads('a', copies.get(a)?.tensor ?? a, type),
      reads('b', copies.get(b)?.tensor ?? b, type),
      ...(lossScale ? [bindLossScale(lossScale)] : []),
    ],
    inner: form === 'TN' ? rowCode(a) : a.cols,
    parts,
    workgroups: (rows) => [...workgroupsOf(candidate, rows, out.cols), parts],
  };
}
