// What layers cost, counted from the ops that their definitions emit.
import type { Op, Tensor } from '../backends/ops.ts';
import { ENDLESS } from '../backends/time-ops.ts';
import { sum } from '../base/lists.ts';
import { parametersOf, type Network, type ResolvedLayer } from '../network/analyse.ts';
import { OpBuilder } from '../network/builder.ts';
import { TensorPool } from '../network/tensor-pool.ts';
import type { Project } from '../train/project.ts';
import { optimiserOf } from '../train/update-rule.ts';

export interface Costs {
  /** Without the constants of the global transform, or a layer's state. Tied ones count once. */
  readonly parameters: number;
  /** In the forward pass, for one frame. A multiplication and an addition count as two. */
  readonly flops: number;
  /** In training: the parameters, the update rule's state, and a batch of outputs and gradients. */
  readonly bytes: number;
}

const FLOAT_BYTES = 4;
/** For each value: the maximum, a subtraction, the exponential, the sum and a division. A layer norm takes as many. */
const SOFTMAX_FLOPS = 5;
const NOMINAL_KEYS = 100;

export function costsOf(layers: Network, { update, batching }: Pick<Project, 'update' | 'batching'>): Costs {
  const optimiser = optimiserOf(update, batching.batchSize);
  const pool = framePool();
  const parameters = parametersOf(layers);
  let values = 2 * batching.batchSize * sum(layers.map(valuesOf));
  for (const parameter of parameters) {
    const copy = (name: string): Tensor => {
      values += parameter.rows * parameter.cols;
      return pool.fixed(name, parameter.rows, parameter.cols);
    };
    copy(parameter.id);
    if (parameter.rate > 0) optimiser.updateFor(parameter, copy);
  }
  return {
    parameters: sum(
      parameters.map(({ role, rows, cols }) => (role === 'constant' || role === 'state' ? 0 : rows * cols)),
    ),
    flops: sum(layers.map(flopsOf)),
    bytes: values * FLOAT_BYTES,
  };
}

/** For one frame. A layer that looks along time keeps much beside its output: gates, or rows side by side. */
function valuesOf(layer: ResolvedLayer): number {
  const kept = layer.definition.span ? opsOf(layer).filter(({ kind }) => kind !== 'map') : [];
  return Math.max(layer.width, sum(kept.map(({ out }) => out.cols))) / layer.span.stride;
}

/** For one frame. Attention with no window is counted as if it saw `NOMINAL_KEYS` rows. */
function flopsOf(layer: ResolvedLayer): number {
  return sum(opsOf(layer).map(flopsOfOp)) / layer.span.stride;
}

/** Those of the forward pass that work on rows. */
function opsOf({ layer, definition, shape, parameters }: ResolvedLayer): Op[] {
  const ops: Op[] = [];
  const pool = framePool();
  definition.lower({
    ...shape,
    ops: new OpBuilder(ops, pool, layer.id),
    inputs: shape.inputWidths.map((width, i) =>
      pool.batch(`input ${i}`, width, 1, definition.takesPooled ? 1 : 0),
    ),
    parameters: parameters.map(({ id, rows, cols }) => pool.fixed(id, rows, cols)),
    training: false,
    salt: 0,
  });
  return ops.filter(({ out }) => out.kind !== 'fixed');
}

function flopsOfOp(op: Op): number {
  const size = op.out.rows * op.out.cols;
  if (op.kind === 'gemm') return 2 * size * op.a.cols;
  if (op.kind === 'ctc') return size;
  if (op.kind === 'rowSum') return op.source.cols;
  if (op.kind === 'softmax' || op.kind === 'softmaxCe' || op.kind === 'layerNorm')
    return SOFTMAX_FLOPS * size;
  if (op.kind === 'depthwise' || op.kind === 'recurrence') return 2 * op.weights.rows * op.weights.cols;
  if (op.kind === 'attention')
    return 4 * size * (op.left + op.right < ENDLESS ? op.left + op.right + 1 : NOMINAL_KEYS);
  return 'epilogue' in op ? op.epilogue.length * size : 0;
}

function framePool(): TensorPool {
  return new TensorPool({ batchSize: 1, examples: 1, rows: 1, targets: 1 });
}
