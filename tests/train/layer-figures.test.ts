import { expect, test } from 'vitest';
import { sum } from '../../src/base/lists.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { costsOf } from '../../src/analysis/costs.ts';
import { defaultProject, stackGraph } from '../../src/train/presets.ts';
import { summariseWeights } from '../../src/analysis/weight-summary.ts';

const SHAPE = { streams: [{ name: 'main', width: 10 }], classes: 5 };

function costs(ids, rule, change = (graph) => graph) {
  const network = resolveNetwork(change(stackGraph([20, 20, 20])), SHAPE);
  const { update, batching } = defaultProject();
  const settings = { update: { ...update, rule }, batching: { ...batching, batchSize: 4 } };
  return costsOf(
    network.filter(({ layer }) => ids.includes(layer.id)),
    settings,
  );
}

const changing = (id, values) => (graph) => ({
  layers: graph.layers.map((layer) => (layer.id === id ? { ...layer, ...values } : layer)),
});

test("an affine layer's costs are those of its formula, with the update rule's state", () => {
  const parameters = 110 * 20 + 20;
  const bytes = (copies) => 4 * (copies * parameters + 2 * 4 * 20);
  expect(costs(['affine0'], 'nerv')).toEqual({ parameters, flops: 2 * 110 * 20 + 20, bytes: bytes(2) });
  expect(costs(['affine0'], 'adamw').bytes).toBe(bytes(3));
  const frozen = changing('affine0', { options: { width: 20, frozen: true } });
  expect(costs(['affine0'], 'adamw', frozen).bytes).toBe(bytes(1));
});

test('tied parameters count once and their work twice, and blocks share one matrix', () => {
  const tied = changing('affine2', { parameters: { ltp: 'affine1_ltp', bp: 'affine1_bp' } });
  expect(costs(['affine1', 'affine2'], 'nerv', tied)).toMatchObject({ parameters: 420, flops: 2 * 820 });
  const shared = changing('affine1', { type: 'sharedAffine', options: { width: 20, blocks: 2 } });
  expect(costs(['affine1'], 'nerv', shared)).toMatchObject({ parameters: 110, flops: 2 * 210 });
});

test('a summary counts every weight, and draws an even sample of a large matrix', () => {
  const data = Float32Array.from({ length: 512 * 3 }, (_, i) => i - 1);
  const { least, most, mean, counts, picture } = summariseWeights({ rows: 512, cols: 3, data });
  expect([least, most, mean, sum(counts)]).toEqual([-1, 1534, 766.5, 1536]);
  expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
  expect([picture.rows, picture.cols, ...picture.data.slice(0, 6)]).toEqual([256, 3, -1, 0, 1, 5, 6, 7]);
});

test('equal weights fall in the middle bin', () => {
  const { rms, counts } = summariseWeights({ rows: 1, cols: 4, data: new Float32Array(4).fill(-2) });
  expect([rms, counts.indexOf(4)]).toEqual([2, (counts.length - 1) / 2]);
});
