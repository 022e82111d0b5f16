// A chain of components as one of our models.
import { UserError } from '../base/errors.ts';
import { range } from '../base/lists.ts';
import { type Matrix, rowOf } from '../base/matrix.ts';
import { frontEndSchema, MAIN_STREAM } from '../data/config.ts';
import { type Chain, type Component, widthsOf } from '../formats/chain.ts';
import { assembleModel, describeModel, type Model } from '../inference/model.ts';
import { type Layer, MAX_LAYERS } from '../network/graph.ts';
import { features, splicePicks } from '../network/layers/features.ts';
import { columnsOf, hoist, offsetsOf, selection, type SplicePick } from './hoist.ts';
import { joinDirections } from './layer-values.ts';

const MAX_JOINED = 64;

/**
 * A chain that gives posteriors can be trained further. It gets labels and a criterion: in the place of its softmax, or
 * after the logarithm of its mixtures' sums, which the criterion's own softmax undoes.
 */
export function modelOf(chain: Chain, copiesEach: boolean): Model {
  const { picks, body } = hoist(chain, copiesEach);
  const { inputs, outputs } = widthsOf(chain);
  const isPlain = isSoftmax(body.at(-1));
  const isMixture = body.at(-1)?.kind === 'sumGroup' && isSoftmax(body.at(-2));
  const graph = new GraphBuilder();
  const result = addChain(graph, isPlain ? body.slice(0, -1) : body, addFeatures(graph, picks, inputs));
  const scores = isMixture ? graph.add('log', [result]) : result;
  if (isPlain || isMixture) graph.add('softmaxCe', [scores, graph.add('labels', [])]);
  else graph.add('output', [result]);
  const description = {
    graph: { layers: graph.layers },
    frontEnd: frontEndSchema.parse({}),
    streams: [{ name: MAIN_STREAM, width: inputs }],
    classes: { count: outputs },
  };
  // It is checked as a stored model is.
  return assembleModel(describeModel(description), graph.parameters, 'the network');
}

function isSoftmax(component?: Component): boolean {
  return component?.kind === 'softmax' && component.sizes.length === 1;
}

/** A features layer that gives the picks by itself if there is one, and otherwise a selection after it. */
function addFeatures(graph: GraphBuilder, picks: readonly SplicePick[], width: number): string {
  const offsets = offsetsOf(picks);
  const [left, right] = [Math.max(0, -Math.min(...offsets)), Math.max(0, ...offsets)];
  const whole = features.options.parse({ left, right, order: 'by-frame' });
  const frames = left + 1 + right;
  const constantColumns = frames > 1 ? (width * frames - picks.length) / (frames - 1) : 0;
  const exact = (['by-frame', 'by-coefficient'] as const)
    .flatMap((order) => features.options.safeParse({ ...whole, order, constantColumns }).data ?? [])
    .find((options) => constantColumns < width && areSame(splicePicks(options, width), picks));
  const input = graph.add('features', [], exact ?? whole);
  if (exact) return input;
  return addChain(
    graph,
    selection(input, width * frames, columnsOf(picks, range(frames, -left), width)),
    input,
  );
}

function areSame(a: readonly SplicePick[], b: readonly SplicePick[]): boolean {
  return (
    a.length === b.length &&
    a.every(({ offset, column }, i) => offset === b[i].offset && column === b[i].column)
  );
}

/** Gives the id of the last layer. */
function addChain(graph: GraphBuilder, chain: Chain, input: string): string {
  return chain.reduce((source, component) => addComponent(graph, component, source), input);
}

function addComponent(graph: GraphBuilder, component: Component, input: string): string {
  const add = (type: Layer['type'], options = {}, values = {}): string =>
    graph.add(type, [input], options, values);
  switch (component.kind) {
    case 'affine': {
      const { blocks, weights, bias, outputs } = component;
      const options = { width: outputs, bias: bias !== undefined, ...ratesOf(component) };
      const values = { ltp: weights, ...(bias && { bp: rowOf(bias) }) };
      return blocks === 1
        ? add('affine', options, values)
        : add('sharedAffine', { blocks, ...options }, values);
    }
    case 'prelu':
      return add('prelu', ratesOf(component), { alpha: rowOf(component.alpha), beta: rowOf(component.beta) });
    case 'shift':
      return add('bias', {}, { bias: rowOf(component.values) });
    case 'scale':
      return add('window', {}, { window: rowOf(component.values) });
    case 'softmax':
      return add('softmax', { blocks: component.sizes.length > 1 ? component.sizes : [] });
    case 'dropout':
      return add('dropout', { rate: component.rate });
    case 'select':
      return add('select', { columns: inRuns(component.columns) });
    case 'parallel':
      return addBranches(graph, component.branches, component.inputs, input);
    case 'splice':
      return add('splice', { offsets: component.offsets, edges: 'repeat' });
    case 'lstm': {
      const { directions, cellLimit } = component;
      const { rows: width, cols: projection } = directions[0].projection;
      const direction = directions.length === 1 ? 'forward' : 'both';
      const options = { width, projection, direction, peepholes: true, cellLimit: short(cellLimit) };
      return add('lstm', { ...options, ...ratesOf(component) }, joinDirections(directions));
    }
    case 'pnorm':
      return add('pnorm', { size: component.size, p: short(component.p) });
    case 'maxout':
      return add('maxout', { size: component.size });
    case 'sumGroup':
      return add('sumGroup', { sizes: component.sizes });
    case 'power':
      return add('power', { p: short(component.p) });
    case 'rmsNorm':
      return add('rmsNorm', { blocks: component.blocks, epsilon: component.epsilon });
    default:
      return add(component.kind);
  }
}

function addBranches(graph: GraphBuilder, branches: readonly Chain[], width: number, input: string): string {
  let first = 0;
  const results = branches.map((branch) => {
    const columns = range(widthsOf(branch).inputs, first);
    first += columns.length;
    return addChain(graph, [...selection(input, width, columns), ...branch], input);
  });
  return graph.join(results);
}

function ratesOf({ rate, biasRate }: { rate: number; biasRate: number }): object {
  if (rate === 0 && biasRate === 0) return { frozen: true };
  return { rateFactor: short(rate), biasRateFactor: short(biasRate) };
}

/** A float32 such as 0.1 would be shown as 0.10000000149. */
function short(value: number): number {
  return Number(value.toPrecision(7));
}

/** As in `0-12,20,20`. */
function inRuns(columns: readonly number[]): string {
  const runs: [number, number][] = [];
  for (const column of columns) {
    const run = runs.at(-1);
    if (run?.[1] === column - 1) run[1] = column;
    else runs.push([column, column]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}

/** Names layers by their type and a count: `affine0`, `sigmoid0`, `affine1`. */
class GraphBuilder {
  readonly layers: Layer[] = [];
  readonly parameters = new Map<string, Matrix>();
  readonly #counts = new Map<string, number>();

  add(type: Layer['type'], inputs: string[], options = {}, values: Record<string, Matrix> = {}): string {
    if (this.layers.length === MAX_LAYERS)
      throw new UserError(`it needs over ${MAX_LAYERS} layers, which is the limit.`);
    const count = this.#counts.get(type) ?? 0;
    this.#counts.set(type, count + 1);
    const id = `${type}${count}`;
    this.layers.push({ id, type, inputs, options });
    for (const [key, matrix] of Object.entries(values)) this.parameters.set(`${id}_${key}`, matrix);
    return id;
  }

  /** A concatenation has a limit on its inputs, so many are joined in stages. */
  join(inputs: string[]): string {
    if (inputs.length === 1) return inputs[0];
    const first = inputs.slice(0, MAX_JOINED);
    return this.join([this.add('concat', first, { inputs: first.length }), ...inputs.slice(MAX_JOINED)]);
  }
}
