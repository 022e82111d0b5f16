import { describe, expect, it } from 'vitest';
import { afterEpoch, rateScale, scheduleSchema, scheduleStart } from '../../src/train/schedule.ts';
import { interpreter } from '../support/interpreter.ts';
import { classifier, input, rig } from '../support/networks.ts';

/** The rate of each epoch that a schedule runs, given these results. */
function rates(settings, scores) {
  const schedule = scheduleSchema.parse(settings);
  const used = [];
  for (let state = scheduleStart(); !state.finished;) {
    used.push(rateScale(schedule, state, 0));
    state = afterEpoch(schedule, state, scores[state.epoch]);
  }
  return used;
}

describe('schedules', () => {
  it("halving follows a run of Kaldi's, which rejected its fourth epoch", () => {
    const losses = [0.7761, 0.7186, 0.6928, 0.7002, 0.6521, 0.6367, 0.6321, 0.6319];
    const scores = losses.map((crossEntropy) => ({ crossEntropy, accuracy: 0 }));
    expect(rates({ kind: 'halving' }, scores)).toEqual([1, 1, 1, 1, 1 / 2, 1 / 4, 1 / 8, 1 / 16]);
  });

  it("NERV's cuts by 0.6, never before the fifth epoch, and stops on a gain under 0.1 points", () => {
    const scores = [50, 50.1, 60, 65, 65.4, 66, 66.05].map((percent) => ({
      crossEntropy: 1,
      accuracy: percent / 100,
    }));
    expect(rates({ kind: 'nerv' }, scores)).toEqual([1, 1, 1, 1, 1, 0.6, 0.36]);
  });

  it('cosine rises in a line, then falls to zero', () => {
    const schedule = scheduleSchema.parse({ kind: 'cosine', epochs: 1, warmup: 0.2 });
    const scales = [0.1, 0.2, 0.6, 1].map((at) => rateScale(schedule, scheduleStart(), at));
    [0.5, 1, 0.5, 0].forEach((expected, i) => expect(scales[i]).toBeCloseTo(expected, 12));
  });
});

describe('update rules, against their textbook form', () => {
  const layers = [input(), ...classifier('x')];
  const frames = 9;

  /** The batch's mean gradient, from one step of plain SGD. */
  async function gradientAt(parameters) {
    const { engine, step } = await rig(interpreter, layers, { given: parameters });
    await step();
    const moved = await engine.getParameters();
    return new Map(
      [...parameters].map(([id, { data }]) => [
        id,
        Array.from(data, (x, i) => (x - moved.get(id).data[i]) / frames),
      ]),
    );
  }

  it('AdamW', async () => {
    const [rate, beta1, beta2, decay] = [0.01, 0.8, 0.95, 0.3];
    const update = { rule: 'adamw', learningRate: rate, momentum: beta1, beta2, weightDecay: decay };
    const { engine, step } = await rig(interpreter, layers, { update });
    const moments = new Map();
    for (let t = 1; t <= 4; t++) {
      const before = await engine.getParameters();
      const gradients = await gradientAt(before);
      await step();
      for (const [id, { data }] of await engine.getParameters()) {
        gradients.get(id).forEach((g, i) => {
          const [m0, v0] = moments.get(`${id}${i}`) ?? [0, 0];
          const [m, v] = [beta1 * m0 + (1 - beta1) * g, beta2 * v0 + (1 - beta2) * g * g];
          moments.set(`${id}${i}`, [m, v]);
          const kept = before.get(id).data[i] * (id.endsWith('ltp') ? 1 - rate * decay : 1);
          expect(data[i]).toBeCloseTo(
            kept - (rate * m) / (1 - beta1 ** t) / (Math.sqrt(v / (1 - beta2 ** t)) + 1e-8),
            10,
          );
        });
      }
    }
  });

  it.each([0.01, 100])('clipping at %d', async (clipNorm) => {
    const { engine, start, step } = await rig(interpreter, layers, { update: { clipNorm } });
    const gradients = await gradientAt(start);
    const factor = Math.min(1, clipNorm / Math.hypot(...[...gradients.values()].flat()));
    await step();
    for (const [id, { data }] of await engine.getParameters()) {
      data.forEach((x, i) =>
        expect(start.get(id).data[i] - x).toBeCloseTo(frames * factor * gradients.get(id)[i], 10),
      );
    }
  });
});
