import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { shapeOf } from '../../src/inference/model.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { openCheckpoint, writeCheckpoint } from '../../src/formats/checkpoint.ts';
import { newestCheckpoint } from '../../src/train/checkpoint.ts';
import { RunControl } from '../../src/train/control.ts';
import { evaluate } from '../../src/inference/evaluate.ts';
import { withPreset } from '../../src/train/presets.ts';
import { Probe } from '../../src/analysis/probe.ts';
import { setupOf } from '../../src/train/setup.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { BACKENDS } from '../support/backends.ts';
import { worstDifference } from '../support/networks.ts';
import { memoryCheckpointing } from '../support/checkpointing.ts';
import { smallProject } from '../support/small-project.ts';

const base = smallProject();

describe.each(BACKENDS)('a run on $name', ({ name, create }) => {
  let backend, dataset;
  beforeAll(async () => {
    backend = await create();
    dataset = await openDataset(base.data, base.frontEnd, createNodeHost());
  });
  afterAll(() => backend.dispose());

  async function start(project, onEvent = (_event, _control) => {}, control = new RunControl()) {
    const trainer = await Trainer.prepare(project, dataset, backend);
    const events = [];
    const ended = trainer.run(control, (event) => events.push(event) && onEvent(event, control));
    return { trainer, ended, of: (kind) => events.filter((event) => event.kind === kind) };
  }

  async function finish(project, onEvent?) {
    const run = await start(project, onEvent);
    return { outcome: await run.ended, epochs: run.of('epoch'), model: await run.trainer.model(), ...run };
  }

  it('learns real speech from every frame, and its cv figures are those of evaluation', async () => {
    const { outcome, epochs, model, of } = await finish(smallProject());
    expect(outcome).toBe('finished');
    expect(epochs.map(({ frames }) => frames)).toEqual([dataset.train.frames, dataset.train.frames]);
    expect(epochs[1].trainCe).toBeLessThan(epochs[0].trainCe);
    expect(epochs[1].cvAccuracy).toBeGreaterThan(0.3);
    const { crossEntropy, frameAccuracy, frames } = await evaluate(model, dataset.cv, backend);
    expect([crossEntropy, frameAccuracy, frames]).toEqual([
      epochs[1].cvCe,
      epochs[1].cvAccuracy,
      dataset.cv.frames,
    ]);
    expect(of('profile')[0].byLayer.map(({ name }) => name)).toContain('affine0');
  });

  it('repeats bit for bit with one seed, paused or not, and differs with another', async () => {
    const dawdle = (_, control) => {
      control.pause();
      void setTimeout(5).then(() => control.resume());
    };
    const project = smallProject({ schedule: { epochs: 1 } });
    const [plain, paused] = [await finish(project), await finish(project, dawdle)];
    expect(worstDifference(paused.model.parameters, plain.model.parameters)).toBe(0);
    expect(paused.epochs[0].trainCe).toBe(plain.epochs[0].trainCe);
    expect((await finish({ ...project, seed: 2 })).epochs[0].trainCe).not.toBe(plain.epochs[0].trainCe);
  });

  it('rolls back an epoch that made the model worse, and halves the rate', async () => {
    const project = smallProject({
      update: { rule: 'nerv', learningRate: 4, weightDecay: 0 },
      schedule: { kind: 'halving', epochs: 3 },
    });
    const spoil = (event, control) => event.kind === 'epoch' && (control.live = { learningRate: 4000 });
    const { epochs, model } = await finish(project, spoil);
    expect(epochs.map(({ accepted, learningRate }) => [accepted, learningRate])).toEqual([
      [true, 4],
      [false, 4000],
      [false, 2000],
    ]);
    expect((await evaluate(model, dataset.cv, backend)).crossEntropy).toBe(epochs[0].cvCe);
  });

  it('stops when it diverges, and keeps the last good weights', async () => {
    const explode = (event, control) => event.kind === 'epoch' && (control.live = { learningRate: 1e30 });
    const { trainer, ended, of } = await start(smallProject(), explode);
    await expect(ended).rejects.toThrow(/diverged in epoch 2.*Lower the learning rate/);
    expect((await evaluate(await trainer.model(), dataset.cv, backend)).crossEntropy).toBe(
      of('epoch')[0].cvCe,
    );
  });

  it('takes single steps, and a stop keeps the weights as they stand', async () => {
    const control = new RunControl();
    control.step();
    control.step();
    let reached;
    const second = new Promise((resolve) => (reached = resolve));
    const { trainer, ended, of } = await start(
      smallProject(),
      (event) => event.step === 2 && reached(),
      control,
    );
    await second;
    const whilePaused = await trainer.model();
    control.stop();
    expect(await ended).toBe('stopped');
    expect(of('progress').map(({ step }) => step)).toEqual([1, 2]);
    expect(worstDifference((await trainer.model()).parameters, whilePaused.parameters)).toBe(0);
  });

  it('can be looked into by a probe', async () => {
    const { model } = await finish(smallProject({ schedule: { epochs: 1 } }));
    const probe = await Probe.open(base, dataset, backend);
    const { scale, affine0, sigmoid0, loss } = await probe.measure(model.parameters);
    const saturated = new Map(model.parameters).set('affine0_bp', {
      rows: 1,
      cols: 32,
      data: new Float32Array(32).fill(100),
    });
    expect((await probe.measure(saturated)).sigmoid0).toMatchObject({ mean: 1, saturation: 1 });
    probe.dispose();
    expect(scale.deviation).toBeCloseTo(1, 1);
    expect(scale.gradient).toBeUndefined();
    expect(affine0.gradient).toBeLessThan(sigmoid0.gradient / 4);
    expect(sigmoid0.saturation).toBeLessThan(0.5);
    expect(loss.mean).toBeUndefined();
  });

  it('goes on from a checkpoint within an epoch, bit for bit, and refuses one from a newer version', async () => {
    const project = smallProject();
    const whole = await finish(project);
    const [checkpointing, control] = [memoryCheckpointing(), new RunControl()];
    for (let i = 0; i < whole.epochs[0].frames / 256 + 5; i++) control.step();
    const stopLater = ({ kind, epoch, fraction }) =>
      kind === 'progress' && epoch === 2 && fraction > 0.1 && control.stop();
    expect(
      await (await Trainer.prepare(project, dataset, backend)).run(control, stopLater, checkpointing),
    ).toBe('stopped');

    const checkpoint = await newestCheckpoint(checkpointing.store);
    expect(checkpoint.position.pass.steps).toBeGreaterThan(0);
    // Moving a box in the editor changes no setting.
    const moved = { ...project, places: { '': { a: [8, 16] } }, lineage: { affine0: { id: 'a' } } };
    const trainer = await Trainer.resume(moved, dataset, backend, checkpoint);
    await trainer.run(new RunControl(), () => {});
    expect(worstDifference((await trainer.model()).parameters, whole.model.parameters)).toBe(0);

    const file = await openCheckpoint((await checkpointing.store.list())[0]);
    await checkpointing.store.write((sink) =>
      writeCheckpoint(sink, { ...file.header, version: 99 }, file.blocks()),
    );
    await expect(newestCheckpoint(checkpointing.store)).rejects.toThrow(/newer Nerv Studio/);
  });

  it('refuses MSE against labels that carry frame weights, but not against features', async () => {
    const weights = { path: 'weights.ark', role: 'weights', set: 'train', stream: 'main' };
    const data = { ...base.data, files: [...base.data.files, weights] };
    const layers = base.graph.layers.map((layer) =>
      layer.id === 'loss' ? { ...layer, type: 'mse' } : layer,
    );
    await expect(Trainer.prepare({ ...base, data, graph: { layers } }, dataset, backend)).rejects.toThrow(
      /"loss": MSE against the labels cannot take frame weights/,
    );
    const multitask = withPreset({ data }, 'multitask');
    const network = resolveNetwork(multitask.graph, shapeOf(dataset));
    expect(setupOf(multitask, dataset, network).network.at(-1).layer.type).toBe('mse');
  });

  it('goes on, with one warning, when checkpoints cannot be written', async () => {
    const checkpointing = memoryCheckpointing();
    checkpointing.store.write = () => Promise.reject(new Error('no space left'));
    const trainer = await Trainer.prepare(smallProject(), dataset, backend);
    expect(await trainer.run(new RunControl(), () => {}, checkpointing)).toBe('finished');
    expect(checkpointing.warnings).toEqual([expect.stringMatching(/no space left.*Training goes on/)]);
  });

  if (name === 'webgpu') {
    it('outlives a destroyed device, bit for bit', async () => {
      const [doomed, spare] = [await create(), await create()];
      const checkpointing = memoryCheckpointing(async () => spare);
      const trainer = await Trainer.prepare(smallProject(), dataset, doomed);
      const destroy = ({ kind, epoch }) => kind === 'progress' && epoch === 2 && doomed.dispose();
      expect(await trainer.run(new RunControl(), destroy, checkpointing)).toBe('finished');
      spare.dispose();
      expect(checkpointing.warnings).toEqual([expect.stringMatching(/GPU failed.*goes on/)]);
      const whole = await finish(smallProject());
      expect(worstDifference((await trainer.model()).parameters, whole.model.parameters)).toBe(0);
    });
  }
});
