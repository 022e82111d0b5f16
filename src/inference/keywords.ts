// What a keyword model gives before its maximum over time, which is what words are detected in.
import { UserError } from '../base/errors.ts';
import { UNKNOWN } from '../data/class-names.ts';
import { resolveNetwork, type ResolvedLayer } from '../network/analyse.ts';
import type { Layer } from '../network/graph.ts';
import { inferenceGraph } from '../network/inference.ts';
import { pooling } from '../network/layers/pooling.ts';
import { type Model, shapeOf } from './model.ts';
import { modelFor } from './output.ts';

export function canDetect(model: Model): boolean {
  return signalOf(model) !== undefined;
}

/** A model whose rows a `Detector` takes: the score of each class, and then the log energies of that row's frames. */
export function detectingModel(model: Model): Model {
  const signal = signalOf(model);
  if (!signal) {
    throw new UserError(
      `This model cannot detect words: that needs the class ${UNKNOWN} first, and scores that are pooled by their ` +
        'maximum over the utterance. Train one with the keywords preset.',
    );
  }
  const { id } = signal.layer;
  // No stored id has a space in it, so these cannot be taken.
  const added: Layer[] = [
    {
      id: 'own frame',
      type: 'features',
      inputs: [],
      options: { stream: model.streams[0].name, left: 0, right: 0 },
    },
    { id: 'log energies', type: 'select', inputs: ['own frame'], options: { columns: energyColumns(model) } },
    {
      id: 'row energies',
      type: 'pooling',
      inputs: ['log energies'],
      options: { window: signal.span.stride },
    },
    { id: 'scores and energies', type: 'concat', inputs: [id, 'row energies'], options: {} },
    { id: 'to detect', type: 'output', inputs: ['scores and energies'], options: {} },
  ];
  return { ...model, graph: { layers: [...modelFor(model, id).graph.layers.slice(0, -1), ...added] } };
}

function signalOf(model: Model): ResolvedLayer | undefined {
  if (model.classes.names?.[0] !== UNKNOWN) return undefined;
  const network = resolveNetwork(inferenceGraph(model.graph, 'scores'), shapeOf(model));
  const { layer, shape, span, width } = network.at(-2)!;
  if (layer.type !== 'pooling' || span.stride < Infinity || width !== model.classes.count) return undefined;
  if (pooling.options.parse(shape.options).statistic !== 'max') return undefined;
  return network.find((each) => each.layer.id === layer.inputs[0]);
}

/** The bands of a filterbank, or else the energy or c0. */
function energyColumns({ frontEnd: { audio, deltas }, streams }: Model): string {
  const last = streams[0].width / (deltas + 1) - 1;
  return audio?.features === 'mfcc' ? String(audio.htkCompat ? last : 0) : `0-${last}`;
}
