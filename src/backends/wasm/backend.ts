import { plain, relaxed } from 'virtual:wasm-kernels';
import { UserError } from '../../base/errors.ts';
import type { ComputeHost } from '../../base/host.ts';
import { formatBytes } from '../../base/units.ts';
import type { Backend } from '../backend.ts';
import type { Tensor } from '../ops.ts';
import { bytesOf, MemoryPlan } from './encode.ts';
import { WasmExecutor } from './executor.ts';

const PAGE_BYTES = 65_536;
/** All that 32-bit addresses reach, less a page so that the end of the last tensor is an address too. */
const MAX_BYTES = 2 ** 32 - PAGE_BYTES;

/**
 * Gemm blocks of 6 rows are a tenth faster than those of 4, with the same results, but take all of x86-64's registers.
 * They spill if multiply and add are apart, or under the compiler of Node 22 and before, which lacks Float16Array too.
 */
const SIX_ROWS_FIT = 'Float16Array' in globalThis;

export async function createWasmBackend(
  host: ComputeHost,
  reason: string,
  hasRelaxed = WebAssembly.validate(relaxed),
  blockRows = hasRelaxed && SIX_ROWS_FIT ? 6 : 4,
): Promise<Backend> {
  const module = await WebAssembly.compile(hasRelaxed ? relaxed : plain);
  const { threads, threadLimit } = host;
  const device = `${threads} ${threads === 1 ? 'thread' : 'threads'}, ${hasRelaxed ? 'relaxed SIMD' : 'SIMD'}`;
  return {
    info: { kind: 'wasm', device, reason: threadLimit ? `${reason} ${threadLimit}` : reason },
    async load(program) {
      const plan = new MemoryPlan(program, threads, blockRows);
      return WasmExecutor.start(module, allocate(plan), plan, host);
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
