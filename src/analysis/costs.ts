// What layers cost, counted from the ops that their definitions emit.
import type { Op, Tensor } from '../backends/ops.ts';
import { sum } from '../base/lists.ts';
import { parametersOf, type Network, type ResolvedLayer } from '../network/analyse.ts';
import { OpBuilder } from '../network/builder.ts';
import { TensorPool } from '../network/tensor-pool.ts';
import type { Project } from '../train/project.ts';
import { optimiserOf } from '../train/update-rule.ts';

export interface Costs {
  /** Without the constants of the global transform. Tied ones count once. */
  readonly parameters: number;
  /** In the forward pass, for one frame. A multiplication and an addition count as two. */
  readonly flops: number;
  /** In training: the parameters, the update rule's state, and a batch of outputs and errors. */
  readonly bytes: number;
}

const FLOAT_BYTES = 4;
/** For each value: the maximum, a subtraction, the exponential, the sum and a division. */
const SOFTMAX_FLOPS = 5;

export function costsOf(layers: Network, { update, batching }: Pick<Project, 'update' | 'batching'>): Costs {
  const optimiser = optimiserOf(update, batching.batchSize);
  const pool = framePool();
  const parameters = parametersOf(layers);
  let values = 2 * batching.batchSize * sum(layers.map(({ width }) => width));
  for (const parameter of parameters) {
    const copy = (name: string): Tensor => {
      values += parameter.rows * parameter.cols;
      return pool.fixed(name, parameter.rows, parameter.cols);
    };
    copy(parameter.id);
    if (parameter.rate > 0) optimiser.updateFor(parameter, copy);
  }
  return {
    parameters: sum(parameters.map(({ role, rows, cols }) => (role === 'constant' ? 0 : rows * cols))),
    flops: sum(layers.flatMap(forwardOps).map(flopsOf)),
    bytes: values * FLOAT_BYTES,
  };
}

function forwardOps({ layer, definition, shape, parameters }: ResolvedLayer): Op[] {
  const ops: Op[] = [];
  const pool = framePool();
  definition.lower({
    ...shape,
    ops: new OpBuilder(ops, pool, layer.id),
    inputs: shape.inputWidths.map((width, i) => pool.batch(`input ${i}`, width, 1)),
    parameters: parameters.map(({ id, rows, cols }) => pool.fixed(id, rows, cols)),
    training: false,
    salt: 0,
  });
  return ops;
}

function flopsOf(op: Op): number {
  const size = op.out.rows * op.out.cols;
  if (op.kind === 'gemm') return 2 * size * op.a.cols;
  if (op.kind === 'rowSum') return op.source.cols;
  if (op.kind === 'softmax' || op.kind === 'softmaxCe') return SOFTMAX_FLOPS * size;
  return 'epilogue' in op ? op.epilogue.length * size : 0;
}

function framePool(): TensorPool {
  return new TensorPool({ batchSize: 1, examples: 1, rows: 1, targets: 1 });
}
