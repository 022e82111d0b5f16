// An experiment's whole graph: readers, global transforms, the network and the weights of its criteria.
import { MAIN_STREAM } from '../../data/config.ts';
import type { DataShape } from '../../network/definition.ts';
import type { Graph, Layer } from '../../network/graph.ts';
import type { Experiment } from './experiment.ts';
import { GraphBuilder, isTrained, sharesOf, type Signal, type Use } from './graph-builder.ts';
import type { Reading } from './lua/reading.ts';
import { RecipeFault } from './lua/values.ts';
import type { Slot } from './readers.ts';
import type { RecipeLayer } from './repos.ts';

/** Readers of one list with one config share a stream. */
export interface Stream {
  readonly name: string;
  /** Of one frame. */
  readonly width: number;
  readonly slot: Slot;
}

export interface BuiltNetwork {
  readonly graph: Graph;
  readonly shape: DataShape;
  readonly streams: readonly Stream[];
  /** The slot that the labels come from. */
  readonly labels?: Slot;
  readonly uses: readonly Use[];
  readonly origins: ReadonlyMap<string, RecipeLayer | undefined>;
}

export function buildNetwork(experiment: Experiment, reading: Reading): BuiltNetwork {
  const { network, inputs, trains } = experiment;
  const builder = new GraphBuilder();
  const layers: Layer[] = [];
  const streams: Stream[] = [];
  const signals = new Map(
    [...new Set(inputs)].map((slot) => [slot, addSlot(slot, streams, builder, layers)]),
  );
  network.checkedClass();
  const outputs = builder.spread(
    network,
    inputs.map((slot) => signals.get(slot)!),
    { layers, frozen: false },
  );
  if (trains) weighCriteria(experiment, outputs);
  else markOutput(network, outputs, builder, layers);

  const { uses, origins } = builder;
  requireUnshared(uses);
  noteAccuracyLayer(experiment, uses, reading);
  const classifier = uses.find(({ layer }) => layer.compressed)?.layer;
  const shape = {
    streams: streams.map(({ name, width }) => ({ name, width })),
    classes: classifier?.dimIn[0] ?? (trains ? 1 : network.dimOut[0]),
  };
  return { graph: { layers }, shape, streams, labels: onlyLabels(inputs), uses, origins };
}

function addSlot(slot: Slot, streams: Stream[], builder: GraphBuilder, layers: Layer[]): Signal {
  if (slot.labels) {
    return {
      kind: 'classes',
      source: builder.add(layers, slot.name, { type: 'labels', inputs: [], options: {} }).id,
    };
  }
  const { context, transform } = slot.reader;
  const options = {
    stream: streamOf(slot, streams).name,
    left: context,
    right: context,
    order: 'by-coefficient',
  };
  const { id } = builder.add(layers, slot.name, { type: 'features', inputs: [], options });
  const spliced = { kind: 'values', source: id } as const;
  if (!transform) return spliced;
  if (transform.dimIn.length !== 1 || transform.dimOut.join() !== String(slot.width)) {
    throw transform.fault(
      `as the global transform of "${slot.name}" (line ${slot.line}), it needs one input and dim_out = {${slot.width}}.`,
    );
  }
  return builder.apply(transform, [spliced], { layers, frozen: true })[0];
}

function streamOf(slot: Slot, streams: Stream[]): Stream {
  const { list, config, context, transform, line } = slot.reader;
  const [spliced, frames] = [transform?.dimIn[0] ?? slot.width, 2 * context + 1];
  if (spliced % frames !== 0) {
    throw new RecipeFault(
      line,
      `frm_ext = ${context} splices ${frames} frames, which cannot give ${spliced} columns. Correct one of them.`,
    );
  }
  const width = spliced / frames;
  const same = streams.find((stream) => {
    const other = stream.slot.reader;
    return other.list?.path === list?.path && other.config?.path === config?.path && stream.width === width;
  });
  if (same) return same;
  const name =
    streams.length === 0 ? MAIN_STREAM : slot.name === MAIN_STREAM ? `${MAIN_STREAM}_2` : slot.name;
  streams.push({ name, width, slot });
  return streams.at(-1)!;
}

function weighCriteria({ network, outputErrors }: Experiment, outputs: readonly Signal[]): void {
  const losses = outputs.map((signal, port) => {
    if (signal.kind === 'loss') return signal;
    throw network.fault(
      `<output>[${port + 1}] does not come from a criterion, so the network cannot be trained. End it in a SoftmaxCE or an MSE.`,
    );
  });
  for (const [criterion, weight] of sharesOf(losses, outputErrors)) criterion.options = { weight };
}

function markOutput(
  network: RecipeLayer,
  outputs: readonly Signal[],
  builder: GraphBuilder,
  layers: Layer[],
): void {
  const [signal] = outputs;
  if (outputs.length !== 1 || signal.kind !== 'values')
    throw network.fault('a network for decoding needs one output, and no criterion.');
  builder.add(layers, 'output', { type: 'output', inputs: [signal.source], options: {} });
}

/** NERV would update it once for each layer, which is not what tying does, and would then fail to save it. */
function requireUnshared(uses: readonly Use[]): void {
  const users = new Map<string, Use>();
  for (const use of uses) {
    for (const [key, id] of Object.entries(use.layer.parameterIds)) {
      const other = users.get(id);
      if (other && (isTrained(use) || isTrained(other))) {
        const rival =
          other.layer === use.layer
            ? 'another use of itself'
            : `"${other.layer.id}" (line ${other.layer.line})`;
        throw use.layer.fault(
          `it shares its ${key}, "${id}", with ${rival}, and NERV cannot save that. Give each its own, and tie them in the project.`,
        );
      }
      users.set(id, use);
    }
  }
}

function onlyLabels(inputs: readonly Slot[]): Slot | undefined {
  const [first, ...others] = inputs.filter(({ labels }) => labels);
  const pathsOf = ({ labels }: Slot): string => `${labels!.mlf.path}\n${labels!.dictionary.path}`;
  const other = others.find((slot) => pathsOf(slot) !== pathsOf(first));
  if (!other) return first;
  throw new RecipeFault(
    other.labels!.mlf.line,
    `"${first.name}" and "${other.name}" are different labels, and a project has one set. Keep one.`,
  );
}

function noteAccuracyLayer({ accuracy }: Experiment, uses: readonly Use[], reading: Reading): void {
  const classifiers = uses.filter(({ layer }) => layer.compressed);
  if (!accuracy || (classifiers.length === 1 && classifiers[0].layer === accuracy.layer)) return;
  reading.note(
    accuracy.line,
    "get_accuracy is not used: the schedule follows the frame accuracy of the network's first SoftmaxCE.",
  );
}
