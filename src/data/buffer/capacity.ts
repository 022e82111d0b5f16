import type { ScanSummary } from '../check/scan.ts';
import type { BufferOptions, FillCapacity } from '../types.ts';
import { howManyFit } from './planner.ts';

// Very short utterances, sparse selection and dense posteriors can need far more memory for each example than
// usual. Past these shares a fill holds fewer examples instead, so that a buffer's size bounds its memory.
const ROWS_PER_EXAMPLE = 4;
const TARGETS_PER_EXAMPLE = 32;

/** The most that any fill can need. `lengths` are those of the scanned utterances. */
export function capacityOf(
  scan: ScanSummary,
  lengths: Int32Array,
  keepProportion: number,
  options: BufferOptions,
): FillCapacity {
  const { batchSize } = options;
  const inBatches = (count: number): number => Math.max(1, Math.floor(count / batchSize)) * batchSize;
  const size = inBatches(options.bufferSize);
  const copies = Math.ceil(keepProportion);
  const affordable = inBatches((TARGETS_PER_EXAMPLE * size * scan.examples) / scan.targets);
  const examples = Math.min(size, affordable, scan.examples * copies);
  const extra = options.context.left + options.context.right;
  const everyFrame = scan.examples === scan.frames && keepProportion >= 1;
  const rows = everyFrame ? examples + extra * mostRuns(lengths, examples) : examples * (1 + extra);
  return {
    batchSize,
    examples,
    rows: Math.min(
      rows,
      scan.frames + extra * lengths.length,
      Math.max(ROWS_PER_EXAMPLE * size, batchSize * (1 + extra)),
    ),
    targets: Math.min(
      examples * scan.mostTargets,
      scan.targets * copies,
      Math.max(TARGETS_PER_EXAMPLE * size, batchSize * scan.mostTargets),
    ),
  };
}

/** A fill meets most utterances when it holds the shortest, and a single frame of another at each end. */
function mostRuns(lengths: Int32Array, examples: number): number {
  return Math.min(howManyFit(lengths.toSorted(), examples - 2) + 2, examples);
}
