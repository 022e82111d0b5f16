// Turns a network into flat op lists.
import type { Op, Tensor } from '../backends/ops.ts';
import { UserError } from '../base/errors.ts';
import { parametersOf, type Network, type Parameter } from './analyse.ts';
import { OpBuilder } from './builder.ts';
import type { Gradient, Lowered } from './definition.ts';
import { fuse } from './fuse.ts';
import { TensorPool, type Capacity } from './tensor-pool.ts';

export type PassName = 'train' | 'evaluate';

export interface LoweredNetwork {
  readonly program: Readonly<Partial<Record<PassName, readonly Op[]>>>;
  /** Holds the SGD buffer's tables. */
  readonly pool: TensorPool;
  readonly parameters: ReadonlyMap<string, Tensor>;
  /** The optimiser's. */
  readonly state: readonly Tensor[];
  /** What the first criterion reads and writes: the figures of a run are its figures. */
  readonly scores: Tensor;
  readonly results: Tensor;
}

interface Emitted {
  readonly lowered: Lowered;
  readonly builder: OpBuilder;
  readonly sources: readonly Tensor[];
}

export function lower(network: Network, capacity: Capacity, passes: readonly PassName[]): LoweredNetwork {
  const pool = new TensorPool(capacity);
  const tensorOf = ({ id, rows, cols }: Parameter): Tensor => pool.fixed(id, rows, cols);
  const velocityOf = ({ id, rows, cols }: Parameter): Tensor => pool.fixed(`${id} velocity`, rows, cols);
  const trained = parametersOf(network).filter(({ role }) => role !== 'constant');

  const ops: Op[] = [];
  const emitted = forward(network, ops, pool, tensorOf);
  const criterion = ops.find((op) => op.kind === 'softmaxCe');
  if (!criterion) throw new UserError('The graph has no criterion. Add a Softmax CE layer.');

  const program: Partial<Record<PassName, Op[]>> = {};
  const state: Tensor[] = [];
  if (passes.includes('evaluate')) program.evaluate = fuse(ops);
  if (passes.includes('train')) {
    const errors = backward(emitted, new Set(trained.map(tensorOf)));
    // As in NERV, every update follows the whole backward pass. Fusion moves each up as far as is safe.
    const updates = trained.flatMap((parameter): Op[] => {
      const source = errors.get(tensorOf(parameter));
      if (!source) return [];
      const operand = velocityOf(parameter);
      state.push(operand);
      const decays = parameter.role === 'weights';
      return [{ kind: 'map', source, stages: [{ kind: 'sgd', operand, decays }], out: tensorOf(parameter) }];
    });
    if (updates.length === 0) throw new UserError('The graph has nothing to train. Add an Affine layer.');
    program.train = fuse([...ops, ...updates]);
  }
  const parameters = new Map(parametersOf(network).map((parameter) => [parameter.id, tensorOf(parameter)]));
  return { program, pool, parameters, state, scores: criterion.scores, results: criterion.results };
}

function forward(
  network: Network,
  ops: Op[],
  pool: TensorPool,
  tensorOf: (p: Parameter) => Tensor,
): Emitted[] {
  const outputs = new Map<string, Tensor>();
  return network.map(({ layer, definition, shape, parameters: specs }) => {
    const builder = new OpBuilder(ops, pool, layer.id);
    const inputs = layer.inputs.map((id) => outputs.get(id)!);
    const parameters = specs.map(tensorOf);
    const lowered = definition.lower({ ...shape, ops: builder, inputs, parameters });
    if (lowered.output) outputs.set(layer.id, lowered.output);
    return { lowered, builder, sources: [...inputs, ...parameters] };
  });
}

/** Appends the backward pass, leaving out every error that reaches no trained parameter. */
function backward(layers: readonly Emitted[], trained: ReadonlySet<Tensor>): Map<Tensor, Tensor> {
  const wanted = new Set(trained);
  for (const { lowered, sources } of layers) {
    if (lowered.output && sources.some((source) => wanted.has(source))) wanted.add(lowered.output);
  }

  const errors = new Map<Tensor, Tensor>();
  const gradientsOf = (lowered: Lowered): Gradient[] => {
    if (!lowered.output) return lowered.backward();
    const error = errors.get(lowered.output);
    return error ? (lowered.backward?.(error) ?? []) : [];
  };
  for (const { lowered, builder } of layers.toReversed()) {
    for (const [tensor, compute] of gradientsOf(lowered)) {
      if (!wanted.has(tensor)) continue;
      const earlier = errors.get(tensor);
      errors.set(tensor, earlier ? builder.map(compute(), { kind: 'add', operand: earlier }) : compute());
    }
  }
  return errors;
}
