import { afterAll, beforeAll, expect, it } from 'vitest';
import { createNodeHost } from '../../src/node/host.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { newestCheckpoint } from '../../src/train/checkpoint.ts';
import { RunControl } from '../../src/train/control.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { webgpu } from '../support/backends.ts';
import { onLavapipe } from '../support/lavapipe.ts';
import { interpreter } from '../support/interpreter.ts';
import { classifier, input, layer, rig, worstDifference } from '../support/networks.ts';
import { memoryCheckpointing } from '../support/checkpointing.ts';
import { smallProject } from '../support/small-project.ts';

onLavapipe('a run in mixed precision', () => {
  let backend, dataset;
  const project = smallProject({ compute: { precision: 'mixed' } });
  beforeAll(async () => {
    backend = await webgpu();
    dataset = await openDataset(project.data, project.frontEnd, createNodeHost());
  });
  afterAll(() => backend.dispose());

  async function finish(trainer) {
    const epochs = [];
    await trainer.run(new RunControl(), (event) => event.kind === 'epoch' && epochs.push(event));
    return { last: epochs.at(-1), parameters: (await trainer.model()).parameters };
  }

  it('ends beside float32, but not on it', async () => {
    const mixed = await finish(await Trainer.prepare(project, dataset, backend));
    const full = await finish(await Trainer.prepare(smallProject(), dataset, backend));
    expect(Math.abs(mixed.last.cvAccuracy - full.last.cvAccuracy)).toBeLessThan(0.003);
    expect(mixed.last.cvCe).toBeCloseTo(full.last.cvCe, 3);
    expect(mixed.last.cvCe).not.toBe(full.last.cvCe);
  });

  it('resumes bit for bit, with its loss scale and with kernels that the tuner did not choose', async () => {
    const { compute } = await Trainer.prepare(project, dataset, backend);
    const shapes = Object.keys(compute.kernels.gemms).filter((shape) => shape.endsWith('f16'));
    const gemms = {
      ...compute.kernels.gemms,
      ...Object.fromEntries(shapes.map((shape) => [shape, 'matrices-64x64'])),
    };
    const pinned = { ...project, compute: { ...compute, kernels: { ...compute.kernels, gemms } } };
    const whole = await finish(await Trainer.prepare(pinned, dataset, backend));

    const [checkpointing, control] = [memoryCheckpointing(), new RunControl()];
    for (let i = 0; i < whole.last.frames / 256 + 5; i++) control.step();
    const stopLater = ({ kind, epoch, fraction }) =>
      kind === 'progress' && epoch === 2 && fraction > 0.1 && control.stop();
    await (await Trainer.prepare(pinned, dataset, backend)).run(control, stopLater, checkpointing);
    const checkpoint = await newestCheckpoint(checkpointing.store);
    expect(checkpoint.tensors).toContain('loss scale');

    await expect(Trainer.resume(smallProject(), dataset, backend, checkpoint)).rejects.toThrow(
      /"compute.precision" is not as it was/,
    );
    const resumed = await Trainer.resume(project, dataset, backend, checkpoint);
    expect(resumed.compute).toEqual(pinned.compute);
    expect(worstDifference((await finish(resumed)).parameters, whole.parameters)).toBe(0);
  });

  it('gives nearly the gradients of float32 through the layers that look along time', async () => {
    const layers = [
      input(),
      layer('c', 'convolution', ['x'], { width: 8, stride: 2 }),
      layer('a', 'attention', ['c'], { heads: 2, positions: 'relative' }),
      layer('g', 'gru', ['a'], { width: 4 }),
      layer('l', 'lstm', ['g'], { width: 4, projection: 3 }),
      layer('u', 'upsample', ['l']),
      ...classifier('u'),
    ];
    const untuned = { info: backend.info, load: backend.load };
    const [mixed, full] = [
      await rig(untuned, layers, { compute: project.compute }),
      await rig(interpreter, layers),
    ];
    // The second step has a loss scale.
    for (const { step } of [mixed, full, mixed, full]) await step({ rate: 0 });
    for (const name of full.engine.stateNames) {
      const [actual, exact] = [await mixed.engine.readNamed(name), await full.engine.readNamed(name)];
      const error = Math.hypot(...exact.map((value, i) => value - actual[i])) / Math.hypot(...exact);
      expect(error, name).toBeLessThan(0.005);
      expect(error, name).toBeGreaterThan(1e-6);
    }
  });

  it('stops, and names the cause, when a value does not fit f16', async () => {
    const given = new Map([
      ['affine0_ltp', { rows: 143, cols: 32, data: new Float32Array(143 * 32).fill(1e5, 0, 1) }],
    ]);
    const start = { files: [], initialiseMissing: true };
    const trainer = await Trainer.prepare({ ...project, start }, dataset, backend, given);
    await expect(finish(trainer)).rejects.toThrow(/diverged in epoch 1.*65,504/);
  });
});
