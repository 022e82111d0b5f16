import { UserError } from '../../base/errors.ts';
import { formatBytes } from '../../base/units.ts';
import type { Tensor } from '../ops.ts';
import { bytesOf, type MemoryPlan } from './encode.ts';

const PAGE_BYTES = 65_536;
/** All that 32-bit addresses reach, less a page so that the end of the last tensor is an address too. */
const MAX_BYTES = 2 ** 32 - PAGE_BYTES;

export function allocate(plan: MemoryPlan, shared: boolean): WebAssembly.Memory {
  if (plan.bytes > MAX_BYTES) throw tooLarge(plan, `wasm can address only ${formatBytes(MAX_BYTES)}`);
  const pages = Math.ceil(plan.bytes / PAGE_BYTES);
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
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
