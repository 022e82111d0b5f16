// The judging of a GPU's figures, which no machine without one would otherwise reach.
import { afterEach, describe, expect, it } from 'vitest';
import { race } from '../../bench/race.ts';
import { gpuRivals, webPeers } from '../../bench/webgpu-rivals.ts';
import { UserError } from '../../src/base/errors.ts';

const RIVALS = [...webPeers({ name: 'a GPU', software: false }), ...gpuRivals('switchboard')];
const outcome = (framesPerSecond, loss = 8) => ({ framesPerSecond, losses: [9, loss], detail: 'detail' });
/** Ours, jax-js, TF.js, PyTorch, with flags, and mixed with flags: each just on its target. */
const onTarget = () => [1000, 500, 500, 2000, 1000, 1500].map((speed) => outcome(speed));

async function rowsOf(results) {
  const measure = async () =>
    results[0] instanceof Error ? Promise.reject(results.shift()) : results.shift();
  return (await race(measure, { net: 'switchboard', device: 'webgpu' }, RIVALS)).rows;
}

describe('a race on a GPU', () => {
  afterEach(() => void (process.exitCode = undefined));

  it('passes when every target is met', async () => {
    const verdicts = (await rowsOf(onTarget())).slice(1).map((row) => row.slice(-2).join(' '));
    expect(verdicts).toEqual([
      '2.00x ≥ 2x: met',
      '2.00x ≥ 2x: met',
      '0.50x ≥ 0.5x: met',
      '1.00x ',
      '1.50x ≥ 1.5x: met',
    ]);
    expect(process.exitCode).toBeUndefined();
  });

  it.each([
    ['a peer is too quick', 2, outcome(510), /TF\.js.*1\.96x.*missed/],
    ['mixed precision is too slow', 5, outcome(1400), /mixed precision.*1\.40x.*missed/],
    ['a loss differs', 1, outcome(1, 8.001), /failed.*8\.001, not 9, 8.*not judged/],
    ['a loss is no number', 5, outcome(9000, null), /failed.*not judged/],
    ['a rival is absent', 3, new UserError('no torch'), /PyTorch \(not run: no torch\).*not judged/],
    ['a trial with no target crashes', 4, new Error('a | b\nstack'), /\*\*failed\*\*: a \\\| b\)/],
  ])('fails, and still gives every row, when %s', async (_, place, result, pattern) => {
    const rows = await rowsOf(onTarget().with(place, result));
    expect(rows).toHaveLength(6);
    expect(rows[place].join(' ')).toMatch(pattern);
    expect(process.exitCode).toBe(1);
  });
});
