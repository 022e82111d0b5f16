import type { ComputeHost } from '../../base/host.ts';
import type { Backend } from '../backend.ts';
import { BlockChooser, BLOCKS } from './block-chooser.ts';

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
  let module: Promise<WebAssembly.Module> | undefined;
  const chooser = new BlockChooser(blocks);
  const { threads, threadLimit } = host;
  const device = `${threads} ${threads === 1 ? 'thread' : 'threads'}, ${hasRelaxed ? 'relaxed SIMD' : 'SIMD'}`;
  return {
    info: { kind: 'wasm', device, reason: threadLimit ? `${reason} ${threadLimit}` : reason },
    async load(program) {
      // The kernels are fetched only now, which keeps them out of a page's first load.
      const build = hasRelaxed ? import('virtual:wasm-relaxed') : import('virtual:wasm-plain');
      const [{ default: bytes }, { WasmExecutor }] = await Promise.all([build, import('./executor.ts')]);
      return WasmExecutor.start(await (module ??= WebAssembly.compile(bytes)), program, host, chooser);
    },
    // Memory and threads belong to the executors.
    dispose() {},
  };
}
