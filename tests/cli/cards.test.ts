import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { withAgreedKernels } from '../../src/cli/cluster/agreed-kernels.ts';
import { takeCard } from '../../src/cli/cluster/cards.ts';
import { adapterNames } from '../../src/node/dawn.ts';

/** A server with its console's own small card, three others, and a software adapter. */
function server({ env = {}, hasLayer = true, count = 3 } = {}) {
  const cards = ['0000:02:00.0', '0000:3b:00.0', '0000:5e:00.0', '0000:af:00.0'].slice(0, count + 1);
  return {
    env,
    cards: () => cards.map((address, i) => ({ address, model: i ? 'large' : 'small' })),
    adapterNames: async () =>
      hasLayer && env.DRI_PRIME ? ['Acme'] : [...Array(count).fill('Acme'), 'llvmpipe'],
  };
}

async function cardOf(job, machine, hasCompany = true) {
  await takeCard(job, hasCompany, machine);
  return machine.env.DRI_PRIME;
}

describe("a job's card", () => {
  it('is the next in turn, of all or of those granted', async () => {
    expect(await Promise.all([1, 2, 3, 4].map((job) => cardOf(job, server())))).toEqual(
      ['3b', '5e', 'af', '3b'].map((bus) => `pci-0000_${bus}_00_0`),
    );
    expect(await cardOf(1, server({ env: { CUDA_VISIBLE_DEVICES: '2' } }), false)).toBe('pci-0000_af_00_0');
    expect(await cardOf(4, server({ env: { CUDA_VISIBLE_DEVICES: '2,1' } }))).toBe('pci-0000_5e_00_0');
  });

  it('is left to Dawn where there is one card, or one job', async () => {
    expect(await cardOf(2, server({ count: 1, hasLayer: false }))).toBeUndefined();
    expect(await cardOf(1, server({ hasLayer: false }), false)).toBeUndefined();
  });

  it.each([{ hasLayer: false }, { env: { CUDA_VISIBLE_DEVICES: 'GPU-8f6c' } }])(
    'is refused with %j',
    (setting) =>
      expect(cardOf(2, server(setting))).rejects.toThrow(
        /3 of "Acme", and its jobs would all run on the first/,
      ),
  );

  it('is chosen among the adapters that real Dawn lists', async () => {
    expect(await adapterNames()).toContainEqual(expect.stringMatching(/^\w[^']+$/));
  });
});

it('jobs that tune at once, and those of later rounds, all take the same kernels', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'nerv-kernels-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const info = { kind: 'webgpu', device: 'acme x/1' };
  const job = (own) =>
    withAgreedKernels(folder, info, { precision: 'float32' }, async ({ kernels }) => ({
      kernels: kernels ?? { adapter: info.device, gemms: { shape: own } },
      dispose() {},
    }));
  const jobs = [...(await Promise.all(['a', 'b', 'c'].map(job))), await job('d')];
  expect(new Set(jobs.map(({ kernels }) => kernels.gemms.shape)).size).toBe(1);
  expect(readdirSync(folder)).toEqual(['kernels.acme-x-1.json']);
});
