// One of our models as an ONNX graph that takes the frames of one utterance, and splices them itself.
import { range, sum } from '../base/lists.ts';
import { MAIN_STREAM } from '../data/config.ts';
import type { OnnxConstant, OnnxModel, OnnxNode } from '../formats/onnx/write.ts';
import type { Model } from '../inference/model.ts';
import { columnsOf, offsetsOf, selection } from './hoist.ts';
import { type Step, stepsOf } from './steps.ts';

type StepOf<Kind extends Step['kind']> = Step & { readonly kind: Kind };

const ACTIVATIONS = { sigmoid: 'Sigmoid', tanh: 'Tanh', relu: 'Relu' };
/** Our log layer takes nothing smaller. */
const LEAST_NORMAL = 2 ** -126;

/** Its outputs are `posterior` and, if the model has priors, `loglike`. */
export function onnxOf(model: Model): OnnxModel {
  const plain = stepsOf(model, 'posterior');
  const posterior = plain.at(-1)!;
  const hasPriors = posterior.kind === 'softmax' && model.classCounts;
  const steps = hasPriors ? stepsOf(model, 'loglike') : plain;
  const graph = new GraphBuilder();
  const results = new Map<string, string>();
  for (const step of steps) {
    graph.scope = step.name;
    results.set(
      step.name,
      emit(
        graph,
        step,
        step.sources.map((name) => results.get(name)!),
      ),
    );
  }
  const outputs = new Map([['posterior', posterior]]);
  if (hasPriors) outputs.set('loglike', steps.at(-1)!);
  for (const [output, { name }] of outputs)
    graph.nodes.push({ op: 'Identity', inputs: [results.get(name)!], output });

  const streams = new Map(
    steps.flatMap((step) => (step.kind === 'features' ? [[step.stream, step.streamWidth]] : [])),
  );
  const { names } = model.classes;
  return {
    inputs: Array.from(streams, ([stream, width]) => ({ name: inputName(stream), width })),
    outputs: Array.from(outputs.keys(), (name) => ({ name, width: posterior.outputs })),
    nodes: graph.nodes,
    constants: graph.constants,
    metadata: {
      front_end: JSON.stringify(model.frontEnd),
      ...(names && { class_names: JSON.stringify(names) }),
    },
  };
}

function inputName(stream: string): string {
  return stream === MAIN_STREAM ? 'features' : `features_${stream}`;
}

/** Gives the name of the step's result. */
function emit(graph: GraphBuilder, step: Step, sources: readonly string[]): string {
  const [x] = sources;
  switch (step.kind) {
    case 'features':
      return splice(graph, step);
    case 'affine':
      return affine(graph, step, x);
    case 'shift':
    case 'scale':
      return graph.node(step.kind === 'shift' ? 'Add' : 'Mul', [x, graph.floats(step.values)]);
    case 'sigmoid':
    case 'tanh':
    case 'relu':
      return graph.node(ACTIVATIONS[step.kind], [x]);
    case 'prelu': {
      const negative = graph.node('Less', [x, graph.scalar(0)]);
      return graph.node('Mul', [
        x,
        graph.node('Where', [negative, graph.floats(step.beta), graph.floats(step.alpha)]),
      ]);
    }
    case 'log':
      return graph.node('Log', [graph.node('Max', [x, graph.scalar(LEAST_NORMAL)])]);
    case 'softmax':
      return softmax(graph, step, x);
    case 'select':
      return columns(graph, x, step.inputs, step.columns);
    case 'concat':
      return graph.node('Concat', sources, { axis: 1 });
    case 'combiner':
      return graph.node(
        'Sum',
        sources.map((source, i) => graph.node('Mul', [source, graph.scalar(step.lambda[i])])),
      );
  }
}

function splice(graph: GraphBuilder, { stream, picks, streamWidth }: StepOf<'features'>): string {
  const frames = inputName(stream);
  const offsets = offsetsOf(picks);
  const [zero, one] = [graph.integers([0], []), graph.integers([1], [])];
  const count = graph.node('Gather', [graph.node('Shape', [frames]), zero]);
  const centres = graph.node('Unsqueeze', [graph.node('Range', [zero, count, one]), graph.integers([1])]);
  const wanted = graph.node('Add', [centres, graph.integers(offsets)]);
  const rows = graph.node('Clip', [wanted, zero, graph.node('Sub', [count, one])]);
  const spliced = graph.node('Flatten', [graph.node('Gather', [frames, rows])], { axis: 1 });
  return columns(graph, spliced, offsets.length * streamWidth, columnsOf(picks, offsets, streamWidth));
}

function columns(graph: GraphBuilder, x: string, width: number, wanted: readonly number[]): string {
  if (selection(graph.scope, width, wanted).length === 0) return x;
  return graph.node('Gather', [x, graph.integers(wanted)], { axis: 1 });
}

/** The blocks of a shared layer become rows of their own. */
function affine(
  graph: GraphBuilder,
  { blocks, weights, bias, outputs }: StepOf<'affine'>,
  x: string,
): string {
  const inRowsOf = (value: string, width: number): string =>
    blocks === 1 ? value : graph.node('Reshape', [value, graph.integers([-1, width])]);
  const operands = [
    graph.floats(weights.data, [weights.rows, weights.cols]),
    ...(bias ? [graph.floats(bias)] : []),
  ];
  return inRowsOf(graph.node('Gemm', [inRowsOf(x, weights.rows), ...operands]), outputs);
}

function softmax(graph: GraphBuilder, { sizes, inputs }: StepOf<'softmax'>, x: string): string {
  const blocks = sizes.map((size, i) => {
    const block = columns(graph, x, inputs, range(size, sum(sizes.slice(0, i))));
    return graph.node('Softmax', [block], { axis: 1 });
  });
  return blocks.length === 1 ? blocks[0] : graph.node('Concat', blocks, { axis: 1 });
}

/** Each call adds a node or a constant, and gives its name. */
class GraphBuilder {
  readonly nodes: OnnxNode[] = [];
  readonly constants: OnnxConstant[] = [];
  /** The layer that names start with. */
  scope = '';

  node(op: string, inputs: readonly string[], attributes?: OnnxNode['attributes']): string {
    const output = `${this.scope}/${op}_${this.nodes.length}`;
    this.nodes.push({ op, inputs, output, attributes });
    return output;
  }

  floats(values: Float32Array, dims = [values.length]): string {
    return this.#constant(values, dims);
  }

  scalar(value: number): string {
    return this.#constant(Float32Array.of(value), []);
  }

  integers(values: readonly number[], dims = [values.length]): string {
    return this.#constant(BigInt64Array.from(values, BigInt), dims);
  }

  /** Tied parameters are stored once. */
  #constant(values: OnnxConstant['values'], dims: readonly number[]): string {
    const known = this.constants.find(
      (other) => other.values === values && String(other.dims) === String(dims),
    );
    if (known) return known.name;
    const name = `${this.scope}/constant_${this.constants.length}`;
    this.constants.push({ name, dims, values });
    return name;
  }
}
