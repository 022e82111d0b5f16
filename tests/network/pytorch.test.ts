import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { sum } from '../../src/base/lists.ts';
import { rowsOf } from '../../src/base/matrix.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { listSafetensors, readMatrices } from '../../src/formats/safetensors/safetensors.ts';
import { outputsOf } from '../../src/inference/session.ts';
import { parametersOf } from '../../src/network/analyse.ts';
import { BACKENDS, tiled } from '../support/backends.ts';
import { interpreter } from '../support/interpreter.ts';
import { asUtterances, fillOf, rig } from '../support/networks.ts';
import { LAYER_CASES, LENGTHS, PRESET_CASES, PRESET_STEPS } from './pytorch-cases.ts';

const source = await createNodeHost().open(join(import.meta.dirname, '../fixtures/pytorch.safetensors'));
const PYTORCH = await readMatrices(source, await listSafetensors(source));

/** To 1e-5, or that share of the largest value if it is over 1. */
function expectAsInPyTorch(name, actual) {
  const { data } = PYTORCH.get(name);
  expect(actual, name).toHaveLength(data.length);
  const worst = Math.max(...data.map((value, i) => Math.abs(value - actual[i])));
  expect(worst / Math.max(1, ...data.map(Math.abs)), name).toBeLessThan(1e-5);
}

async function outputs(engine, fill) {
  const all = [];
  for await (const { data } of outputsOf(engine, fill)) all.push([...data]);
  return all;
}

const FLOAT64 = { name: 'the float64 interpreter', create: () => interpreter };

describe.each([FLOAT64, BACKENDS[0], tiled('hardware', 'registers-64x64')])(
  'on $name',
  ({ name: device, create }) => {
    let backend;
    beforeAll(async () => void (backend = await create()));
    afterAll(() => backend.dispose());

    it.each(Object.keys(LAYER_CASES))(
      "%s has PyTorch's output and gradients, whatever its neighbours",
      async (name) => {
        const { layers, ...setting } = LAYER_CASES[name]();
        const { engine, network, step } = await rig(backend, layers, setting);
        expectAsInPyTorch(`${name}: loss`, [(await step()).loss]);
        for (const { id } of parametersOf(network).filter(({ rate }) => rate > 0))
          expectAsInPyTorch(`${name}: ${id}`, await engine.readNamed(`${id} velocity`));
        const together = await outputs(engine, setting.fill);
        expectAsInPyTorch(`${name}: output`, together.flat());

        for (const [i, length] of LENGTHS.entries()) {
          const { data } = rowsOf(setting.fill.frames.get('main'), sum(LENGTHS.slice(0, i)), length);
          expect(await outputs(engine, asUtterances(fillOf(data, Array(length).fill(0)), [length]))).toEqual([
            together[i],
          ]);
        }
        engine.dispose();
      },
    );

    // The presets at their full size would take the others minutes.
    const presets = Object.keys(PRESET_CASES).filter(
      (name) => device === 'wasm' || name.startsWith('narrow'),
    );
    it.each(presets)("ten steps of %s give PyTorch's losses", async (name) => {
      const { layers, ...setting } = PRESET_CASES[name]();
      const { engine, step } = await rig(backend, layers, setting);
      const losses = [];
      while (losses.length < PRESET_STEPS) losses.push((await step()).crossEntropy);
      expectAsInPyTorch(`${name}: losses`, losses);
      engine.dispose();
    });
  },
);
