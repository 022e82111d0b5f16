import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createNodeHost } from '../../src/node/host.ts';
import { readChunks } from '../../src/formats/nerv/read.ts';
import { stackGraph } from '../../src/train/presets.ts';
import { ALL_KERNELS } from '../support/backends.ts';
import { fillOf, rig, worstDifference } from '../support/networks.ts';
import { conformance, shared } from '../support/shared.ts';

const path = (name) => shared('data/nerv/train', name);

async function parameters(...names) {
  const values = new Map();
  for (const name of names) {
    for await (const { id, matrix } of readChunks(await createNodeHost().open(path(name))))
      values.set(id, matrix);
  }
  return values;
}

conformance("NERV's training steps, from its frames", () => {
  describe.each(ALL_KERNELS)('on $name', ({ create }) => {
    let backend;
    beforeAll(async () => void (backend = await create()));
    afterAll(() => backend.dispose());

    it.each([
      ['stack', 1e-6],
      ['stack_wcost', 0.05],
    ])('%s gives the same 20 losses and final parameters', async (run, weightDecay) => {
      const { layers } = stackGraph([40, 24], ['main'], {
        activation: 'sigmoid',
        splice: { left: 0, right: 0 },
      });
      layers[1].parameters = { bias: 'feat_bias' };
      layers[2].parameters = { window: 'feat_window' };
      const labels = readFileSync(path('labels.txt'), 'utf8').trim().split(/\s+/).map(Number);
      const { engine, step } = await rig(backend, layers, {
        shape: { streams: [{ name: 'main', width: 195 }], classes: 60 },
        fill: fillOf(new Float32Array(new Uint8Array(readFileSync(path('frames.f32'))).buffer), labels),
        batchSize: 64,
        given: await parameters('stack_init.nerv', 'transform.nerv'),
        update: { rule: 'nerv', learningRate: 0.8, momentum: 0.9, weightDecay },
      });

      const rows = readFileSync(path(`${run}_steps.tsv`), 'utf8')
        .trim()
        .split('\n')
        .slice(1);
      expect(rows).toHaveLength(20);
      for (const [i, row] of rows.entries()) {
        const [, loss, correct] = row.split('\t').map(Number);
        const totals = await step({ cursor: 64 * i });
        expect(Math.abs(totals.loss / loss - 1), `step ${i + 1}`).toBeLessThan(1e-5);
        expect(totals.correct).toBe(correct);
      }
      expect(
        worstDifference(await engine.getParameters(), await parameters(`${run}_final.nerv`)),
      ).toBeLessThan(2e-5);
      engine.dispose();
    });
  });
});
