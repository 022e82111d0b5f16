// One of our models as an ONNX graph that takes the frames of one utterance, however many, and splices them itself.
import { UserError } from '../../base/errors.ts';
import type { OnnxModel } from '../../formats/onnx/write.ts';
import { selfContainedFrontEnd } from '../../inference/compile.ts';
import { DEFAULT_THRESHOLD } from '../../inference/compiled.ts';
import { canDetect } from '../../inference/keywords.ts';
import type { Model } from '../../inference/model.ts';
import { inputOf, layersFor, valuesOf } from '../layer-values.ts';
import { attention } from './attention.ts';
import { GraphBuilder, inputName, type Emitter, type Emitters } from './builder.ts';
import { FRAME_LAYERS } from './frame-layers.ts';
import { frontEndNodes } from './front-end.ts';
import { gru, lstm } from './recurrent.ts';
import { TIME_LAYERS } from './time-layers.ts';

const EMITTERS: Emitters = { ...FRAME_LAYERS, ...TIME_LAYERS, lstm, gru, attention };

/** `onnxOf` with the front end before it. Its one input is `samples`, a vector. */
export function waveformOnnxOf(model: Model): OnnxModel {
  const frontEnd = selfContainedFrontEnd(model);
  const graph = new GraphBuilder();
  graph.scope = 'front end';
  const frames = frontEndNodes(graph, 'samples', frontEnd);
  graph.nodes.push({ op: 'Identity', inputs: [frames], outputs: [inputName(model.streams[0].name)] });
  const network = onnxOf(model, graph);
  const threshold = canDetect(model) && { threshold: String(model.threshold ?? DEFAULT_THRESHOLD) };
  return {
    ...network,
    inputs: [{ name: 'samples', rows: 'samples' }],
    metadata: { ...network.metadata, sample_rate: String(frontEnd.audio.sampleRate), ...threshold },
  };
}

/** Its outputs are `posterior` and, if the model has priors, `loglike`. */
export function onnxOf(whole: Model, graph = new GraphBuilder()): OnnxModel {
  const plain = layersFor(whole, 'posterior');
  const posterior = plain.layers.at(-1)!;
  const hasPriors = posterior.layer.type === 'softmax' && whole.classCounts;
  const { model, layers } = hasPriors ? layersFor(whole, 'loglike') : plain;
  const streams = layers.filter(({ layer }) => layer.type === 'features').map(inputOf);
  const inputs = new Map(streams.map(({ stream, streamWidth }) => [inputName(stream), streamWidth]));

  const results = new Map<string, string>();
  const strides = new Map(layers.map(({ layer, span }) => [layer.id, span.stride]));
  for (const resolved of layers) {
    const { id, type, inputs: sources } = resolved.layer;
    const emit = EMITTERS[type] as Emitter<unknown> | undefined;
    if (!emit)
      throw new UserError(`Layer "${id}" has no form in ONNX. Export the model as .nerv or .safetensors.`);
    graph.scope = id;
    const result = emit(graph, {
      ...resolved.shape,
      resolved,
      values: valuesOf(resolved, model),
      inputs: sources.map((source) => results.get(source)!),
      inputStride: strides.get(sources[0]) ?? 1,
      frames: inputName(streams[0].stream),
    });
    results.set(id, result);
  }
  const outputs = new Map([['posterior', posterior]]);
  if (hasPriors) outputs.set('loglike', layers.at(-1)!);
  for (const [output, { layer }] of outputs)
    graph.nodes.push({ op: 'Identity', inputs: [results.get(layer.id)!], outputs: [output] });

  const { stride } = posterior.span;
  const rows = stride === Infinity ? 1 : stride === 1 ? 'frames' : 'rows';
  const { names } = model.classes;
  return {
    inputs: Array.from(inputs, ([name, width]) => ({ name, rows: 'frames', width })),
    outputs: Array.from(outputs.keys(), (name) => ({ name, rows, width: posterior.width })),
    nodes: graph.nodes,
    constants: graph.constants,
    metadata: {
      front_end: JSON.stringify(model.frontEnd),
      ...(names && { class_names: JSON.stringify(names) }),
    },
  };
}
