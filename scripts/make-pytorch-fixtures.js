// Writes tests/fixtures/pytorch.safetensors. Run: npx tsx scripts/make-pytorch-fixtures.js PYTHON, where that has torch.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { saltOf } from '../src/network/lower.ts';
import { LAYER_CASES, LENGTHS, PRESET_CASES, PRESET_STEPS } from '../tests/network/pytorch-cases.ts';
import { STEP_RANDOM } from '../tests/support/networks.ts';

const describe = (cases, steps) =>
  Object.entries(cases).map(([name, make]) => {
    const { network, given, update, fill } = make();
    const layers = network.map(({ layer, shape, parameters }) => ({
      ...layer,
      options: shape.options,
      salt: saltOf(layer.id),
      parameters: parameters.map((spec) => ({ ...spec, values: [...given.get(spec.id).data] })),
    }));
    const labels = [...fill.targets.data].filter((_, i) => i % 2 === 0);
    const features = [...fill.frames.get('main').data];
    return {
      name,
      steps,
      layers,
      update,
      features,
      labels,
      lengths: LENGTHS,
      random: STEP_RANDOM,
      classes: network[0].shape.data.classes,
    };
  });

const here = import.meta.dirname;
execFileSync(
  process.argv[2],
  [join(here, 'pytorch-reference.py'), join(here, '../tests/fixtures/pytorch.safetensors')],
  {
    input: JSON.stringify([...describe(LAYER_CASES, 1), ...describe(PRESET_CASES, PRESET_STEPS)]),
    stdio: ['pipe', 'inherit', 'inherit'],
  },
);
