import { plain, relaxed } from 'virtual:wasm-kernels';
import { UserError } from '../../base/errors.ts';
import type { ComputeHost } from '../../base/host.ts';
import { formatBytes } from '../../base/units.ts';
import type { Backend } from '../backend.ts';
import type { Tensor } from '../ops.ts';
import { BlockChooser, BLOCKS } from './block-chooser.ts';
import { bytesOf, MemoryPlan } from './encode.ts';
import { WasmExecutor } from './executor.ts';

const PAGE_BYTES = 65_536;
/** All that 32-bit addresses reach, less a page so that the end of the last tensor is an address too. */
const MAX_BYTES = 2 ** 32 - PAGE_BYTES;

/** `blocks` are those that it may choose among. */
export async function createWasmBackend(
  host: ComputeHost,
  reason: string,
  hasRelaxed = WebAssembly.validate(relaxed),
  blocks = BLOCKS,
): Promise<Backend> {
  const module = await WebAssembly.compile(hasRelaxed ? relaxed : plain);
  const chooser = new BlockChooser(blocks);
  const { threads, threadLimit } = host;
  const device = `${threads} ${threads === 1 ? 'thread' : 'threads'}, ${hasRelaxed ? 'relaxed SIMD' : 'SIMD'}`;
  return {
    info: { kind: 'wasm', device, reason: threadLimit ? `${reason} ${threadLimit}` : reason },
    async load(program) {
      const plan = new MemoryPlan(program, threads);
      return WasmExecutor.start(module, allocate(plan), plan, host, chooser);
    },
    // Memory and threads belong to the executors.
    dispose() {},
  };
}

function allocate(plan: MemoryPlan): WebAssembly.Memory {
  if (plan.bytes > MAX_BYTES) throw tooLarge(plan, `wasm can address only ${formatBytes(MAX_BYTES)}`);
  const pages = Math.ceil(plan.bytes / PAGE_BYTES);
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge(plan, 'this machine cannot spare that much') : error;
  }
}

function tooLarge(plan: MemoryPlan, limit: string): UserError {
  const share = (kind: Tensor['kind']): string =>
    formatBytes([...plan.tensors.keys()].reduce((sum, t) => sum + (t.kind === kind ? bytesOf(t) : 0), 0));
  return new UserError(
    `This network needs ${formatBytes(plan.bytes)} (${share('fixed')} for parameters and momentum, ` +
      `${share('batch')} for a batch, ${share('table')} for the buffer), and ${limit}. ` +
      'Use narrower layers, a smaller batch or buffer, or a GPU.',
  );
}
