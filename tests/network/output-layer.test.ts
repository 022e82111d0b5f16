import { expect, test } from 'vitest';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { withOutputLayer } from '../../src/network/output-layer.ts';
import { classifier, input, layer, SHAPE } from '../support/networks.ts';

const endingIn = (type, options) => ({
  layers: [input(), layer('loss', type, ['x'], options), layer('out', 'output', ['loss'])],
});

test.each([
  ['tanh', {}, 1],
  ['convolution', { stride: 3 }, 3],
  ['pooling', {}, Infinity],
])('an output layer after %s is trained at its rate, under names that are free', (type, options, stride) => {
  const network = resolveNetwork(withOutputLayer(endingIn(type, options), SHAPE), SHAPE);
  expect(network.at(-1)).toMatchObject({
    layer: { id: 'loss_', type: 'softmaxCe' },
    shape: { inputWidths: [SHAPE.classes, SHAPE.classes] },
    span: { stride },
  });
});

test('a network that classifies gets none', () => {
  expect(withOutputLayer(endingIn('softmax', {}), SHAPE)).toBeUndefined();
  expect(withOutputLayer({ layers: [input(), ...classifier('x')] }, SHAPE)).toBeUndefined();
});
