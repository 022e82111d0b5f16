// The ways to fill in shaders/gemm.wgsl, among which the tuner chooses.
import { sum } from '../../base/lists.ts';
import type { Gemm } from '../ops.ts';
import type { Abilities, MatrixConfig } from './adapter.ts';

interface Extent {
  readonly rows: number;
  readonly cols: number;
}

export interface Tiling {
  /** Workers in a workgroup. */
  readonly group: Extent;
  /** 4×4 blocks of the result that one worker computes. */
  readonly tile: Extent;
  /** If set, the factors pass through workgroup memory, this many blocks deep at a time. */
  readonly depth?: number;
  /** Two blocks deep in a turn of the loop. SwiftShader copies every sum at each turn, a quarter of its work. */
  readonly paired?: boolean;
  /** `quads`: four invocations share their loads of A. `matrices`: a worker is a subgroup, on tensor cores. */
  readonly uses?: 'quads' | 'matrices';
}

/** A tiling as one adapter would run it. Runs and the cache know it by its name. */
export interface Candidate extends Tiling {
  readonly name: string;
  /** Into how many parts the summed dimension is cut. */
  readonly parts: number;
  readonly matrices?: MatrixConfig;
}

const by = (rows: number, cols: number): Extent => ({ rows, cols });

// A name gives a workgroup's results.
const FOR_HARDWARE: Record<string, Tiling> = {
  'shared-64x64': { group: by(8, 16), tile: by(2, 1), depth: 4 },
  'matrices-64x64': { group: by(2, 2), tile: by(8, 8), depth: 8, uses: 'matrices' },
  'matrices-128x128': { group: by(2, 2), tile: by(16, 16), depth: 8, uses: 'matrices' },
  'shared-128x128': { group: by(16, 16), tile: by(2, 2), depth: 4 },
  'shared-64x128': { group: by(8, 16), tile: by(2, 2), depth: 4 },
  'shared-32x32': { group: by(8, 8), tile: by(1, 1), depth: 8 },
  // Some GPUs have no workgroup memory that is faster than their cache.
  'registers-64x64': { group: by(8, 8), tile: by(2, 2) },
};

// On SwiftShader, four invocations run as one, loads and barriers are dear, and registers are only stack.
const FOR_NARROW_SOFTWARE: Record<string, Tiling> = {
  'quads-64x32': { group: by(1, 4), tile: by(16, 2), uses: 'quads', paired: true },
  'quads-32x64': { group: by(1, 4), tile: by(8, 4), uses: 'quads', paired: true },
  'registers-16x64': { group: by(1, 4), tile: by(4, 4) },
};

// Lavapipe runs eight or more as one, and takes many seconds to compile a large tile.
const FOR_WIDE_SOFTWARE: Record<string, Tiling> = {
  'registers-8x64': { group: by(1, 8), tile: by(2, 2) },
  'matrices-64x64': FOR_HARDWARE['matrices-64x64'],
};

/** The workgroups that fill the largest GPUs several times over. More parts than give these only add traffic. */
const MOST_WORKGROUPS = 1024;
/** Those that give each unit of a middling card a few. */
const ENOUGH_WORKGROUPS = 128;
/** These fit what WebGPU promises, and suit most GPUs. The larger does more for each load. */
const UNTUNED = ['shared-64x64', 'shared-32x32'];
const LEAST_PART = 64;
const PARTS = [2, 4, 8, 16];

/** Every tiling that the adapter should be able to run, uncut. `half` is whether the factors are f16. */
export function tilingsFor(abilities: Abilities, half: boolean): Candidate[] {
  const forSoftware = abilities.subgroupSize > 4 ? FOR_WIDE_SOFTWARE : FOR_NARROW_SOFTWARE;
  return Object.entries(abilities.software ? forSoftware : FOR_HARDWARE).flatMap(([name, tiling]) => {
    if (tiling.uses && abilities.subgroupSize === 0) return [];
    const matrices = tiling.uses === 'matrices' ? matricesFor(tiling, abilities, half) : undefined;
    if (tiling.uses === 'matrices' && !matrices) return [];
    const candidate = { ...tiling, name, parts: 1, matrices };
    const fits =
      invocationsOf(candidate, abilities) <= abilities.invocations &&
      workgroupBytesOf(candidate) <= abilities.workgroupBytes;
    return fits ? candidate : [];
  });
}

export function invocationsOf({ group, matrices }: Candidate, { subgroupSize }: Abilities): number {
  return group.rows * group.cols * (matrices ? subgroupSize : 1);
}

/** In whichever form takes most, as gemm-blocks.wgsl and gemm-matrices.wgsl lay it out. */
function workgroupBytesOf({ group, tile, depth = 0, matrices }: Candidate): number {
  const spans = [group.rows * tile.rows, group.cols * tile.cols];
  if (!matrices) return 16 * sum(spans.map((span) => depth * (4 * span + 1)));
  const quads = sum(spans.map((span) => 4 * (span * depth + 2 * Math.max(span, depth))));
  return (
    (matrices.componentType === 'f16' ? 8 : 16) * quads +
    4 * group.rows * group.cols * matrices.M * matrices.N
  );
}

/** With no timing: the largest tile, in the fewest parts, that occupies a GPU; or else whatever has most workgroups. */
export function untunedFor(op: Gemm, candidates: readonly Candidate[]): Candidate {
  const usual = candidates.filter(({ name }) => name === UNTUNED[0] || name.split('/')[0] === UNTUNED[1]);
  const enough = usual.find((candidate) => countOf(candidate, op) >= ENOUGH_WORKGROUPS);
  return enough ?? usual.at(-1) ?? candidates[0];
}

function countOf(candidate: Candidate, { out }: Gemm): number {
  const [across, down] = workgroupsOf(candidate, out.rows, out.cols);
  return across * down * candidate.parts;
}

/** The tilings, and for a result too small to occupy a GPU, each again with the summed dimension in parts. */
export function candidatesFor(op: Gemm, abilities: Abilities, whole: readonly Candidate[]): Candidate[] {
  const cuts = abilities.software ? [] : PARTS.filter((parts) => innerOf(op) / parts >= LEAST_PART);
  const cut = whole.flatMap((tiling) => cuts.map((parts) => inParts(tiling, parts)));
  return [...whole, ...cut.filter((candidate) => countOf(candidate, op) <= MOST_WORKGROUPS)];
}

export function inParts(tiling: Candidate, parts: number): Candidate {
  return { ...tiling, name: `${tiling.name}/${parts}`, parts };
}

export function workgroupsOf({ group, tile }: Tiling, rows: number, cols: number): [number, number] {
  return [Math.ceil(cols / (4 * tile.cols * group.cols)), Math.ceil(rows / (4 * tile.rows * group.rows))];
}

/** The length of the summed dimension, in a full batch. */
export function innerOf({ form, a }: Gemm): number {
  return form === 'TN' ? a.rows : a.cols;
}

/** Gemms of one shape share a choice. */
export function shapeName(op: Gemm, half: boolean): string {
  return `${op.form} ${op.out.rows}x${innerOf(op)}x${op.out.cols}${half ? ' f16' : ''}`;
}

/** The largest that divide the tile, in f16 if the factors are. Apple's add in float32 only from float32. */
function matricesFor(
  { tile, depth }: Tiling,
  { matrices }: Abilities,
  half: boolean,
): MatrixConfig | undefined {
  const divides = (side: number, blocks: number): boolean => side % 8 === 0 && (4 * blocks) % side === 0;
  const fitting = matrices
    .filter(({ M, N, K }) => divides(M, tile.rows) && divides(N, tile.cols) && divides(K, depth!))
    .toSorted((x, y) => y.M * y.N * y.K - x.M * x.N * x.K);
  const ofType = (type: string): MatrixConfig | undefined =>
    fitting.find(({ componentType }) => componentType === type);
  return (half ? ofType('f16') : undefined) ?? ofType('f32');
}
