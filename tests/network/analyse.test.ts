import { describe, expect, it } from 'vitest';
import { analyse, resolveNetwork } from '../../src/network/analyse.ts';
import { inferenceGraph } from '../../src/network/inference.ts';
import { initialise } from '../../src/network/initialise.ts';
import { lower } from '../../src/network/lower.ts';
import { PRESETS, stackGraph } from '../../src/train/presets.ts';
import { profileOf } from '../../src/engine/profile.ts';
import { optimiserOf, updateSchema } from '../../src/train/update-rule.ts';
import { classifier, input, layer, SHAPE } from '../support/networks.ts';

const around = (...layers) => [input(), ...layers, ...classifier(layers.at(-1).id)];
const nested = (inputs, layers, outputs) => layer('g', 'graph', inputs, { layers, outputs });
const inner = layer('s', 'sigmoid', ['<input>[1]']);

function deep(levels) {
  if (levels === 0) return inner;
  const within = deep(levels - 1);
  return layer(`g${levels}`, 'graph', ['<input>[1]'], { layers: [within], outputs: [within.id] });
}

describe('a fault is named with its layer and port', () => {
  it.each([
    [around(layer('s', 'sigmoid', ['nobody'])), /"s": port 1 is fed by "nobody", but/],
    [around(layer('s', 'sigmoid', [])), /"s": port 1 \(input\) is not connected/],
    [around(layer('s', 'sigmoid', ['x', 'x'])), /"s": it has no port 2/],
    [around(layer('s', 'sigmoid', ['x[2]'])), /"s": port 1 is fed by output 2 of "x"/],
    [
      around(layer('a', 'combiner', ['x', 'b']), layer('b', 'sigmoid', ['a'])),
      /"a": its output returns .* loop/,
    ],
    [
      around(layer('a', 'affine', ['x']), layer('m', 'combiner', ['x', 'a'])),
      /"m": port 2 is 256 wide, but port 1 is 6/,
    ],
    [
      around(layer('idle', 'tanh', ['x']), layer('s', 'sigmoid', ['x'])),
      /"idle": its output is not connected/,
    ],
    [around(layer('x', 'sigmoid', ['x'])), /"x": two layers have this name/],
    [around(layer('a', 'affine', ['x'], { width: 0 })), /"a": width:/],
    [
      around(layer('a', 'sharedAffine', ['x'], { blocks: 4, width: 8 })),
      /"a": 4 blocks must divide .* port 1 \(6\)/,
    ],
    [around(layer('c', 'select', ['x'], { columns: '2-6' })), /"c": it takes column 6/],
    [around(layer('c', 'select', ['x'], { columns: '3-1' })), /"c": "3-1" is neither/],
    [
      around(layer('a', 'affine', ['x'], {}, { ltp: 'scores_ltp' })),
      /"scores": it needs "scores_ltp" to be 256 × 5/,
    ],
    [around(nested([], [inner], ['s'])), /"s": port 1 is fed by input 1 of "g", which is not connected/],
    [around(nested(['x', 'x'], [inner], ['s'])), /"g": its input 2 leads nowhere/],
    [around(nested(['x'], [inner], ['s', 's'])), /"g": its output 2 leads nowhere/],
    [around(nested(['x'], [], ['<input>[1]'])), /output 1 of "g", which is one of its inputs/],
    [
      around(nested(['x'], [layer('s', 'sigmoid', ['x'])], ['s'])),
      /"s": port 1 is fed by "x", but this graph has no/,
    ],
    [around(nested(['x'], [deep(40)], ['g40'])), /nested more than 32 deep/],
    [[input(), layer('s', 'sigmoid', ['x'])], /has no criterion/],
    [
      [
        input(),
        layer('a', 'affine', ['x'], { width: 3 }),
        layer('t', 'labels'),
        layer('ce', 'softmaxCe', ['a', 't']),
      ],
      /"ce": port 1 \(scores\) is 3 wide, but the labels go up to 4/,
    ],
  ])('case %#', (layers, message) => {
    expect(() => resolveNetwork({ layers }, SHAPE)).toThrow(message);
  });
});

describe('a network', () => {
  const speech = { streams: [{ name: 'main', width: 39 }], classes: 136 };

  it('takes its input and output widths from the data', () => {
    const { layers } = analyse(stackGraph([100]), speech);
    expect(['features', 'affine0', 'affine1'].map((id) => layers.get(id).width)).toEqual([429, 100, 136]);
  });

  it.each(Object.keys(PRESETS))('of the preset %s has no fault, with one stream or two', (name) => {
    const { graph, hidden } = PRESETS[name];
    const two = { ...speech, streams: [...speech.streams, { name: 'pitch', width: 3 }] };
    expect(analyse(graph(hidden, ['main']), speech).faults).toEqual([]);
    expect(analyse(graph(hidden, ['main', 'pitch']), two).faults).toEqual([]);
  });

  it('normalises each spliced column by the moments of its coefficient, and leaves a constant one unscaled', () => {
    const graph = stackGraph([], ['main'], { activation: 'sigmoid', splice: { left: 1, right: 0 } });
    const network = resolveNetwork(graph, { streams: [{ name: 'main', width: 2 }], classes: 2 });
    const moments = { mean: Float64Array.of(3, -5), variance: Float64Array.of(4, 0) };
    const values = initialise(network, new Map([['main', moments]]), 1);
    expect([...values.get('centre_bias').data]).toEqual([-3, -3, 5, 5]);
    expect([...values.get('scale_window').data]).toEqual([0.5, 0.5, 1, 1]);
  });

  it('trains with every element-wise op fused, and no gradient for its input', () => {
    const network = resolveNetwork(stackGraph([8], ['main'], { activation: 'sigmoid' }), speech);
    const capacity = { batchSize: 4, examples: 4, rows: 20, targets: 4 };
    const { ops: train } = lower(
      network,
      capacity,
      optimiserOf(updateSchema.parse({ rule: 'nerv' }), 4),
    ).training;
    const counts = profileOf(
      train,
      train.map(() => 1),
    ).byOp.map(({ name, seconds }) => [name, seconds]);
    expect(Object.fromEntries(counts)).toEqual({
      'gather + add + multiply': 1,
      'gemm NN + add + sigmoid': 1,
      'gemm NN + add': 1,
      scatter: 1,
      softmaxCe: 1,
      'gemm NT + sigmoidDerivative': 1,
      'gemm TN + sgd': 2,
      'columnSum + sgd': 2,
    });
  });

  it('is cut down for inference to what its output needs', () => {
    const graph = PRESETS.multitask.graph([8], ['main']);
    const types = (output) =>
      inferenceGraph(graph, output)
        .layers.map(({ type }) => type)
        .join(' ');
    expect(types('posterior')).toBe('features bias window affine relu affine softmax output');
    expect(types('scores')).toBe('features bias window affine relu affine output');
    expect(types('dropout0')).toBe('features bias window affine relu output');
    expect(() => types('nobody')).toThrow(/no layer "nobody". Its layers are: features, centre/);
  });
});
