// The other end of process.ts: takes a request as JSON, and sends back one message.
import { tryKernels } from '../../src/backends/webgpu/check.ts';
import { DeviceFault, UserError } from '../../src/base/errors.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { describeAdapter, requestAdapter } from './adapter.ts';
import type { Reply, Request } from './process.ts';
import { runTrial } from './trial.ts';

async function serve(request: Request): Promise<unknown> {
  const host = createNodeHost(undefined, request.flags ?? false);
  if ('about' in request) {
    const gpu = await host.gpu();
    return request.about === 'adapter' ? describeAdapter(gpu) : tryKernels((await requestAdapter(gpu))!);
  }
  if (request.device === 'webgpu') {
    // Where jax-js and TF.js look for it.
    const value = { gpu: await host.gpu(), userAgent: 'Node.js' };
    Object.defineProperty(globalThis, 'navigator', { value });
  }
  return runTrial(request, host);
}

const reply: Reply<unknown> = await serve(JSON.parse(process.argv[2])).then(
  (result) => ({ result }),
  (error: Error) => ({
    fault: error.message,
    unavailable: error instanceof UserError && !(error instanceof DeviceFault),
  }),
);
process.send!(reply, () => process.exit());
