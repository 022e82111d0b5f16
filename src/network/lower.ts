// Turns a network into flat op lists.
import type { Op, Tensor } from '../backends/ops.ts';
import { pointwise, type Pointwise } from '../backends/pointwise.ts';
import { UserError } from '../base/errors.ts';
import { Random } from '../base/random.ts';
import { parametersOf, sinksOf, type Network, type Parameter } from './analyse.ts';
import { OpBuilder } from './builder.ts';
import type { Gradient, Lowered } from './definition.ts';
import { fuse } from './fuse.ts';
import { throughHost, type LatticeCriterion } from './lattice-criterion.ts';
import { MemorySharer } from './liveness.ts';
import { addUp } from './patterns.ts';
import { TensorPool, type Capacity } from './tensor-pool.ts';

/** The part of an update rule that is compiled in. The rest is step parameters. */
export interface Optimiser {
  /** `state` gives a tensor of the parameter's shape that lasts from step to step. */
  updateFor(parameter: Parameter, state: (name: string) => Tensor): Pointwise;
  /** If set, a step's gradients are scaled down together, to at most this norm. */
  readonly clipNorm?: number;
  readonly lattices?: LatticeCriterion;
}

/** What is lowered only for training. */
export interface Training {
  readonly ops: readonly Op[];
  /** With lattices, `ops` stops where the host takes over, and these finish the step. */
  readonly afterHost: readonly Op[];
  /** The optimiser's. */
  readonly state: readonly Tensor[];
  /** Both passes, unfused and with no update, so that every one of the `signals` is stored. */
  readonly trace: readonly Op[];
  /** By layer: its output and the gradient there, where it has them. */
  readonly signals: ReadonlyMap<string, { readonly output?: Tensor; readonly gradient?: Tensor }>;
}

export interface LoweredNetwork {
  readonly evaluation: readonly Op[];
  /** There if an optimiser was given. */
  readonly training?: Training;
  /** Holds the SGD buffer's tables and the criteria's results. */
  readonly pool: TensorPool;
  readonly parameters: ReadonlyMap<string, Tensor>;
  /** The first is the one whose figures are the run's. Each writes a row of results for each row on its axis. */
  readonly criteria: readonly { readonly id: string; readonly results: Tensor; readonly axis: number }[];
  /** What that criterion is given in evaluation, or with no criterion the first output layer. */
  readonly output: Tensor;
}

interface Emitted {
  readonly lowered: Lowered;
  readonly builder: OpBuilder;
  readonly inputs: readonly Tensor[];
  readonly parameters: readonly Tensor[];
}

export function lower(network: Network, capacity: Capacity, optimiser?: Optimiser): LoweredNetwork {
  const pool = new TensorPool(capacity);
  const parameters = new Map(
    parametersOf(network).map(({ id, rows, cols }) => [id, pool.fixed(id, rows, cols)]),
  );
  const sinks = sinksOf(network.map(({ layer }) => layer));
  const criteria = sinks.filter(({ type }) => type !== 'output').map(({ id }) => id);

  if (optimiser && criteria.length === 0) {
    throw new UserError('The graph has no criterion to train by. Add a Softmax CE layer.');
  }

  const ops: Op[] = [];
  const emitted = forward(network, ops, pool, parameters, false, optimiser?.lattices);
  const inputOf = (id: string): Tensor => emitted.get(id)!.inputs[0];
  const output = inputOf(sinks[0].id);
  const sharer = new MemorySharer();
  return {
    training: optimiser && lowerTraining(network, pool, parameters, optimiser, sharer),
    evaluation: sharer.share(fuse(ops, output), output),
    pool,
    parameters,
    criteria: criteria.map((id) => ({ id, results: pool.results(id), axis: inputOf(id).axis ?? 0 })),
    output,
  };
}

function lowerTraining(
  network: Network,
  pool: TensorPool,
  tensors: ReadonlyMap<string, Tensor>,
  optimiser: Optimiser,
  sharer: MemorySharer,
): Training {
  const ops: Op[] = [];
  const emitted = forward(network, ops, pool, tensors, true, optimiser.lattices);
  const layers = [...emitted.values()];
  const trained = parametersOf(network).filter(({ rate }) => rate > 0);
  const gradients = backward(layers, new Set(trained.map(({ id }) => tensors.get(id)!)));
  const trace = [...ops];

  const state: Tensor[] = [];
  const updates = trained.flatMap((parameter) => {
    const tensor = tensors.get(parameter.id)!;
    const gradient = gradients.get(tensor);
    const stateOf = (name: string): Tensor => {
      state.push(pool.fixed(`${parameter.id} ${name}`, tensor.rows, tensor.cols));
      return state[state.length - 1];
    };
    const { builder } = layers.find((layer) => layer.parameters.includes(tensor))!;
    return gradient ? [{ builder, tensor, gradient, update: optimiser.updateFor(parameter, stateOf) }] : [];
  });
  if (updates.length === 0) {
    throw new UserError('The graph has nothing to train. Add an Affine layer, or unfreeze one.');
  }
  applyUpdates(updates, optimiser.clipNorm);

  const signals = new Map(
    [...emitted].map(
      ([
        id,
        {
          lowered: { output },
        },
      ]) => [id, { output, gradient: output && gradients.get(output) }],
    ),
  );
  const fused = sharer.share(fuse(ops));
  const cut = optimiser.lattices ? fused.findIndex(({ kind }) => kind === 'collect') + 1 : fused.length;
  return { ops: fused.slice(0, cut), afterHost: fused.slice(cut), state, trace, signals };
}

export function saltOf(layer: string): number {
  return new Random(0, layer).below(2 ** 24);
}

function forward(
  network: Network,
  ops: Op[],
  pool: TensorPool,
  tensors: ReadonlyMap<string, Tensor>,
  training: boolean,
  lattices?: LatticeCriterion,
): Map<string, Emitted> {
  const emitted = new Map<string, Emitted>();
  for (const { layer, definition, shape, parameters: specs } of network) {
    const builder = new OpBuilder(ops, pool, layer.id);
    const inputs = layer.inputs.map((id) => emitted.get(id)!.lowered.output!);
    const parameters = specs.map(({ id }) => tensors.get(id)!);
    const salt = saltOf(layer.id);
    // A step on lattices is an utterance or two, whose moments are not those that the model decodes with.
    const keepsState = lattices !== undefined && specs.some(({ role }) => role === 'state');
    const lowered = definition.lower({
      ...shape,
      ops: builder,
      inputs,
      parameters,
      training: training && !keepsState,
      salt,
    });
    emitted.set(layer.id, { lowered, builder, inputs, parameters });
  }
  if (!lattices) return emitted;
  const scorer = network.find(({ definition }) => definition.criterion?.targets === 'classes');
  if (!scorer) throw new UserError('Sequence training takes its scores from a Softmax CE layer. Add one.');
  const { id } = scorer.layer;
  if (scorer.span.stride !== 1)
    throw new UserError(`Layer "${id}": lattices need scores for every frame. Add Upsampling before it.`);
  const own = emitted.get(id)!;
  return emitted.set(id, { ...own, lowered: throughHost(own.builder, own.inputs[0], own.lowered, lattices) });
}

/** Appends the backward pass, leaving out every gradient that reaches no trained parameter. */
function backward(layers: readonly Emitted[], trained: ReadonlySet<Tensor>): Map<Tensor, Tensor> {
  const wanted = new Set(trained);
  for (const { lowered, inputs, parameters } of layers) {
    if (lowered.output && [...inputs, ...parameters].some((source) => wanted.has(source)))
      wanted.add(lowered.output);
  }

  const gradients = new Map<Tensor, Tensor>();
  const gradientsOf = ({ lowered, inputs }: Emitted): Gradient[] => {
    if (!lowered.output) return lowered.backward();
    const gradient = gradients.get(lowered.output);
    // Where a layer's output is its input, so is the gradient there.
    return gradient && !inputs.includes(lowered.output) ? (lowered.backward?.(gradient) ?? []) : [];
  };
  for (const layer of layers.toReversed()) {
    for (const [tensor, compute] of gradientsOf(layer)) {
      if (!wanted.has(tensor)) continue;
      const earlier = gradients.get(tensor);
      gradients.set(tensor, earlier ? addUp(layer.builder, [earlier, compute()]) : compute());
    }
  }
  return gradients;
}

interface Update {
  readonly builder: OpBuilder;
  readonly tensor: Tensor;
  readonly gradient: Tensor;
  readonly update: Pointwise;
}

/** As in NERV, every update follows the whole backward pass. Fusion moves each up as far as is safe. */
function applyUpdates(updates: readonly Update[], clipNorm: number | undefined): void {
  const clipping: Pointwise[] = [];
  if (clipNorm !== undefined) {
    const squares = updates.map(({ builder, gradient }) =>
      builder.rowSum(builder.columnSum(builder.map(gradient, pointwise.multiply(gradient)))),
    );
    clipping.push(pointwise.clip(addUp(updates[0].builder, squares), clipNorm));
  }
  for (const { builder, tensor, gradient, update } of updates)
    builder.update(tensor, gradient, [...clipping, update]);
}
