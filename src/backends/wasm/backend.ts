import type { ComputeHost } from '../../base/host.ts';
import type { Backend } from '../backend.ts';
import { BlockChooser, BLOCKS } from './block-chooser.ts';
import { MemoryPlan } from './encode.ts';
import { WasmExecutor } from './executor.ts';
import { allocate } from './memory.ts';

/** The smallest module that uses relaxed SIMD: one function, which gives a relaxed truncation of its argument. */
// prettier-ignore
const RELAXED_PROBE = Uint8Array.of(
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 9, 1, 7, 0, 32, 0, 253, 129, 2, 11,
);

/** `blocks` are those that it may choose among. */
export async function createWasmBackend(
  host: ComputeHost,
  reason: string,
  hasRelaxed = WebAssembly.validate(RELAXED_PROBE),
  blocks = BLOCKS,
): Promise<Backend> {
  const build = await (hasRelaxed ? import('virtual:wasm-relaxed') : import('virtual:wasm-plain'));
  const module = await WebAssembly.compile(build.default);
  const chooser = new BlockChooser(blocks);
  const { threads, threadLimit } = host;
  const device = `${threads} ${threads === 1 ? 'thread' : 'threads'}, ${hasRelaxed ? 'relaxed SIMD' : 'SIMD'}`;
  return {
    info: { kind: 'wasm', device, reason: threadLimit ? `${reason} ${threadLimit}` : reason },
    async load(program) {
      const plan = new MemoryPlan(program, threads);
      return WasmExecutor.start(module, allocate(plan, true), plan, host, chooser);
    },
    // Memory and threads belong to the executors.
    dispose() {},
  };
}
