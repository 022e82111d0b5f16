import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { analyse, parametersOf, reachOf, resolveNetwork } from '../../src/network/analyse.ts';
import { blockOptions } from '../../src/network/blocks.ts';
import { lower } from '../../src/network/lower.ts';
import { tensorsOf } from '../../src/backends/ops.ts';
import { optimiserOf, updateSchema } from '../../src/train/update-rule.ts';
import { graphOf, partsOf } from '../../src/ui/graph/model/parts.ts';
import { BACKENDS, tiled, wasm } from '../support/backends.ts';
import { interpreter } from '../support/interpreter.ts';
import { asUtterances, classifier, input, layer, randomFill, rig, SHAPE } from '../support/networks.ts';

/** Each of the parts is [type, options], and feeds the next. */
const chain = (...parts) => [
  input('l0'),
  ...parts.map(([type, options], i) => layer(`l${i + 1}`, type, [`l${i}`], options)),
  ...classifier(`l${parts.length}`),
];
const residual = (repeat) =>
  chain(['affine', { width: 8 }], ['graph', blockOptions('residual', 'l2', { width: 8, repeat })]);
const faultsOf = (layers) => analyse({ layers }, SHAPE).faults.map(({ message }) => message);

describe('the analysis', () => {
  it('adds up strides, context and look-ahead along the way', () => {
    const layers = chain(
      ['convolution', { kernel: 5, stride: 3 }],
      ['depthwise', { causal: true }],
      ['attention', { left: 4, right: 1 }],
      ['upsample', {}],
    );
    const network = resolveNetwork({ layers }, SHAPE);
    expect(network.slice(1, 5).map(({ span }) => [span.stride, span.left, span.right])).toEqual([
      [3, 2, 2],
      [3, 8, 2],
      [3, 20, 5],
      [1, 22, 5],
    ]);
    expect(reachOf(resolveNetwork({ layers: chain(['splice', {}], ['gru', {}]) }, SHAPE))).toEqual({
      left: Infinity,
      right: 1,
    });
  });

  it('names the layer at which two rates meet, or that has no time to work along', () => {
    expect(faultsOf(chain(['splice', { stride: 2 }]))).toEqual([
      expect.stringMatching(
        /^Layer "loss": port 2 has a row for every frame, but port 1 has a row for every 2 frames/,
      ),
    ]);
    expect(faultsOf(chain(['pooling', {}], ['lstm', {}]))).toEqual([
      expect.stringMatching(/^Layer "l2": it works along time/),
    ]);
    expect(faultsOf(chain(['splice', { stride: 3 }], ['upsample', { stride: 2 }]))).toEqual([
      expect.stringMatching(/^Layer "l2": .*cannot be repeated/),
    ]);
  });
});

describe('a repeated block', () => {
  it('has parameters for each copy, and each copy feeds the next', () => {
    const network = resolveNetwork({ layers: residual(3) }, SHAPE);
    const filters = network.filter(({ layer }) => layer.type === 'depthwise');
    expect(filters.map(({ layer }) => layer.inputs[0])).toEqual(['l1', 'l2_sum', 'l2_sum__2']);
    expect(parametersOf(filters).map(({ id }) => id)).toEqual(
      ['', '__2', '__3'].flatMap((n) => [`l2_filter${n}_ltp`, `l2_filter${n}_bp`]),
    );
    expect(reachOf(network)).toEqual({ left: 15, right: 15 });
  });

  it('keeps its count through the editor', () => {
    expect(graphOf(partsOf({ layers: residual(3) })).layers[2].options.repeat).toBe(3);
  });

  it('may lie in another, up to the limit on layers', () => {
    const nest = (repeat, depth) => ({
      repeat,
      layers: [
        depth > 0
          ? layer(`n${depth}`, 'graph', ['<input>[1]'], nest(repeat, depth - 1))
          : layer('n0', 'tanh', ['<input>[1]']),
      ],
      outputs: [`n${depth}`],
    });
    const network = resolveNetwork({ layers: chain(['graph', nest(3, 2)]) }, SHAPE);
    expect(network.filter(({ layer }) => layer.type === 'tanh')).toHaveLength(27);
    expect(faultsOf(chain(['graph', nest(100, 5)]))[0]).toMatch(/more than 2000 layers/);
  });

  it('needs no more memory in evaluation for being deeper, and in training only what its gradients read', () => {
    const widths = (repeat) => {
      const capacity = { batchSize: 9, examples: 9, rows: 9, targets: 9 };
      const { evaluation, training } = lower(
        resolveNetwork({ layers: residual(repeat) }, SHAPE),
        capacity,
        optimiserOf(updateSchema.parse({}), 9),
      );
      return [evaluation, training.ops].map((ops) =>
        sum(tensorsOf({ ops }).map(({ kind, cols }) => (kind === 'batch' ? cols : 0))),
      );
    };
    const [shallow, deep] = [widths(4), widths(5)];
    expect(deep[0]).toBe(shallow[0]);
    // The inputs of the filter, the norm and the first affine layer; then those of GELU and the second.
    expect(deep[1] - shallow[1]).toBe(3 * 8 + 2 * 16);
  });
});

/** Wider than a tile or a workgroup, and with more segments than go through a recurrence together. */
const LARGE = {
  'a wide convolution': [
    [70, 3, 200],
    ['affine', { width: 133 }],
    ['convolution', { width: 9, stride: 2 }],
    ['upsample', {}],
  ],
  'wide filters and norms': [
    [30, 3],
    ['affine', { width: 301 }],
    ['depthwise', {}],
    ['layerNorm', {}],
    ['pooling', { statistic: 'mean-deviation', window: 4 }],
    ['upsample', {}],
  ],
  'many segments': [range(101).map((i) => 1 + (i % 4)), ['gru', { width: 4, direction: 'both' }]],
  'many cells': [
    [3, 2],
    ['lstm', { width: 268, projection: 5 }],
  ],
  'cells in several blocks at a time': [
    [5, 3],
    ['lstm', { width: 32 }],
    ['gru', { width: 24 }],
  ],
  'long attention': [
    [290, 5],
    ['affine', { width: 8 }],
    ['attention', { heads: 2, left: 37, right: 30 }],
  ],
};

async function gradientsOn(backend, name) {
  const [lengths, ...parts] = LARGE[name];
  const fill = asUtterances(randomFill(sum(lengths)), lengths);
  const { engine, network, step } = await rig(backend, chain(...parts), { fill });
  await step({ rate: 0 });
  const gradients = await Promise.all(
    parametersOf(network).map(({ id }) => engine.readNamed(`${id} velocity`)),
  );
  engine.dispose();
  return gradients.flatMap((values) => [...values]);
}

const expected = {};
describe.each([...BACKENDS, tiled('hardware', 'registers-64x64')])('on $name', ({ create }) => {
  let backend;
  beforeAll(async () => void (backend = await create()));
  afterAll(() => backend.dispose());

  it.each(Object.keys(LARGE))('the gradients through %s equal float64', async (name) => {
    const [actual, exact] = [
      await gradientsOn(backend, name),
      (expected[name] ??= await gradientsOn(interpreter, name)),
    ];
    const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    expect(largest(exact.map((value, i) => value - actual[i])) / largest(exact)).toBeLessThan(1e-5);
  });
});

it.each(['many segments', 'long attention'])('the number of threads changes no bit of %s', async (name) => {
  expect(await gradientsOn(await wasm(3), name)).toEqual(await gradientsOn(await wasm(1), name));
});
