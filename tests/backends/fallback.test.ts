import { describe, expect, it } from 'vitest';
import { chooseBackend } from '../../src/backends/choose.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { adapter, wasm } from '../support/backends.ts';
import { classifier, input, rig } from '../support/networks.ts';

const LAYERS = [input(), ...classifier('x')];

/** The tests' adapter, passed off as a card. `spoil` is given its device. */
function hostWith(spoil) {
  const requestAdapter = async () => {
    const real = await adapter();
    const requestDevice = async (wishes) => {
      const device = await real.requestDevice(wishes);
      await spoil(device);
      return device;
    };
    return { info: { vendor: 'acme' }, features: real.features, limits: real.limits, requestDevice };
  };
  return { ...createNodeHost(1), cache: undefined, gpu: async () => ({ requestAdapter }) };
}

function misspell(device) {
  const value = () => GPUDevice.prototype.createShaderModule.call(device, { code: 'const x = nonsense;' });
  Object.defineProperty(device, 'createShaderModule', { value });
}

describe.each([
  ['gives no device', () => Promise.reject(new Error('out of devices')), undefined, /out of devices/],
  ['compiles nothing for the tuner', misspell, { precision: 'mixed' }, /did not compile.*nonsense/],
  ['is lost before an untuned load', (device) => device.destroy(), undefined, /destroyed/i],
])('a GPU that %s', (_, spoil, compute, cause) => {
  it('leaves auto on wasm, which says why', async () => {
    const told = [];
    const backend = await chooseBackend('auto', hostWith(spoil), (info) => told.push(info));
    const first = backend.info;
    const [actual, expected] = [await rig(backend, LAYERS, { compute }), await rig(await wasm(1), LAYERS)];
    actual.engine.resetOptimiser();
    expect(await actual.step()).toEqual(await expected.step());
    expect(backend.info).toMatchObject({
      kind: 'wasm',
      reason: expect.stringMatching(/^The GPU failed, so wasm/),
    });
    expect(backend.info.reason).toMatch(cause);
    expect([first, ...told].at(-1)).toBe(backend.info);
    backend.dispose();
  });

  it('is an error if WebGPU was chosen', async () => {
    const loading = chooseBackend('webgpu', hostWith(spoil)).then((backend) =>
      rig(backend, LAYERS, { compute }),
    );
    await expect(loading).rejects.toThrow(cause);
  });
});
