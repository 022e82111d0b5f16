import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { chooseBackend } from '../../src/backends/choose.ts';
import { pointwise } from '../../src/backends/pointwise.ts';
import { createWasmBackend } from '../../src/backends/wasm/backend.ts';
import { BlockChooser, BLOCKS } from '../../src/backends/wasm/block-chooser.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { stackGraph } from '../../src/train/presets.ts';
import { NO_UPDATE } from '../../src/train/update-rule.ts';
import { wasm } from '../support/backends.ts';
import { randomFill, rig } from '../support/networks.ts';

const style = { activation: 'sigmoid', dropout: 0.1, splice: { left: 0, right: 0 } };
const shape = { streams: [{ name: 'main', width: 301 }], classes: 77 };

describe('the choice of block', () => {
  it('follows the best times, as blocks are optimised late or disturbed, and costs less and less', () => {
    const chooser = new BlockChooser(BLOCKS);
    let trials = 0;
    const after = (times) => {
      chooser.afterOp(100, (block) => (trials++, times[block]));
      return chooser.block;
    };
    expect([after([2, 9, 9]), after([2, 1.5, 9]), after([2, 1.5, 1]), after([2, 1.5, 30])]).toEqual([
      0, 1, 2, 2,
    ]);
    for (let i = 0; i < 100_000; i++) after([2, 1.5, 1]);
    expect(trials).toBe(13 * BLOCKS.length);
  });
});

describe('the wasm back end', () => {
  it('gives the same bits on any number of threads and with any block, also when they fall asleep between steps', async () => {
    const train = async (threads, block) => {
      const settings = {
        shape,
        fill: randomFill(130, shape),
        update: { learningRate: 0.001, momentum: 0.9 },
      };
      const { engine, step } = await rig(
        await createWasmBackend(createNodeHost(threads), 'For a test.', undefined, [block]),
        stackGraph([530, 45], ['main'], style).layers,
        settings,
      );
      const losses = [];
      for (let i = 0; i < 4; i++) losses.push((await setTimeout(5).then(() => step())).loss);
      const bits = [...(await engine.getParameters()).values()].map(({ data }) => Buffer.from(data.buffer));
      engine.dispose();
      return { losses, bits: Buffer.concat(bits).toString('base64') };
    };
    const alone = await train(1, BLOCKS[0]);
    expect(alone.losses[3]).toBeLessThan(alone.losses[0]);
    for (const [i, block] of BLOCKS.entries()) expect(await train(3 - i, block)).toEqual(alone);
    expect(await train(7, 4)).toEqual(alone);
  });

  it('lets the running sums of a dead unit fall to zero, and not to subnormal numbers', async () => {
    const [gradient, out, ...sums] = ['gradient', 'out', 'velocity', 'mean', 'square'].map((name) => ({
      name,
      kind: 'fixed',
      rows: 2,
      cols: 3,
      perFrame: 0,
    }));
    const updates = [pointwise.sgd(sums[0], 1, 0), pointwise.adam(sums[1], sums[2], 1, 0)];
    const executor = await (
      await wasm(1)
    ).load({ list: updates.map((update) => ({ kind: 'map', source: gradient, out, epilogue: [update] })) });
    for (const sum of sums) executor.write(sum, new Float32Array(6).fill(1e-28));
    await executor.run('list', Array(250).fill({ ...NO_UPDATE, momentum: 0.9, beta2: 0.9, frames: 1 }));
    for (const sum of sums) expect(await executor.read(sum)).toEqual(new Float32Array(6));
    executor.dispose();
  });

  it('refuses beforehand, with the sizes, a network that it cannot address', async () => {
    const { layers } = stackGraph([20_000, 20_000, 20_000], ['main'], style);
    await expect(rig(await wasm(), layers)).rejects.toThrow(
      /needs 6\.\d+ GB \(6\.\d+ GB for parameters.*only 4\.29 GB/,
    );
  });
});

describe('the choice of a back end', () => {
  const node = createNodeHost(1);
  const noGpu = { ...node, gpu: async () => undefined, threadLimit: 'The page is not isolated.' };
  /** The real adapter, under another name. */
  const hostWith = (info) => ({
    ...node,
    gpu: async () => ({
      async requestAdapter() {
        const real = await (await node.gpu()).requestAdapter();
        return {
          info,
          limits: real.limits,
          features: real.features,
          requestDevice: (x) => real.requestDevice(x),
        };
      },
    }),
  });
  const infoOf = async (choice, host) => {
    const backend = await chooseBackend(choice, host);
    backend.dispose();
    return backend.info;
  };

  it('is a hardware GPU, if there is one', async () => {
    expect(await infoOf('auto', hostWith({ vendor: 'nvidia', architecture: 'ampere' }))).toMatchObject({
      kind: 'webgpu',
      device: 'nvidia ampere',
    });
  });

  it.each([{ isFallbackAdapter: true }, { vendor: 'mesa', device: 'llvmpipe' }])(
    'is a software adapter only when asked for: %o',
    async (info) => {
      expect(await infoOf('auto', hostWith(info))).toMatchObject({
        kind: 'wasm',
        reason: expect.stringMatching(/software/),
      });
      expect((await infoOf('webgpu', hostWith(info))).kind).toBe('webgpu');
    },
  );

  it('is wasm with no adapter, and says why, and why on one thread', async () => {
    const { kind, device, reason } = await infoOf('auto', noGpu);
    expect(`${kind}, ${device}. ${reason}`).toMatch(/^wasm, 1 thread.*no adapter.*not isolated/);
    await expect(chooseBackend('webgpu', noGpu)).rejects.toThrow(/no adapter.*Choose the wasm back end/);
  });
});
