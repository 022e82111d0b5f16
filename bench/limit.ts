// The most that a core can do with 128-bit vectors, which are all that a page has: a loop of nothing but multiply-adds.
import { setFlagsFromString } from 'node:v8';
import asc from 'assemblyscript/asc';
import { range } from '../src/base/lists.ts';

/** Enough to hide an instruction's latency, and few enough for the registers. */
const SUMS = range(12).map((i) => `s${i}`);
const [TURNS, ROUNDS] = [20_000_000, 10];
const FLOPS_A_TURN = 2 * 4 * SUMS.length;

const SOURCE = `export function spin(turns: i32): void {
  const x = v128.load(0);
  let ${SUMS.map((sum, i) => `${sum} = v128.load(${16 * i})`).join(', ')};
  do { ${SUMS.map((sum) => `${sum} = f32x4.relaxed_madd(x, x, ${sum});`).join(' ')} } while (--turns);
  ${SUMS.map((sum, i) => `v128.store(${64 * i}, ${sum});`).join(' ')}
}`;

/** In GFLOP/s. */
export async function narrowLimit(): Promise<number> {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--experimental-wasm-relaxed-simd');
  const options = { optimizeLevel: 3, initialMemory: 1, enable: ['simd', 'relaxed-simd'] };
  const { binary } = await asc.compileString(SOURCE, options);
  const { instance } = await WebAssembly.instantiate(Uint8Array.from(binary!));
  const times = range(ROUNDS).map(() => {
    const started = performance.now();
    (instance.exports.spin as (turns: number) => void)(TURNS);
    return performance.now() - started;
  });
  return (TURNS * FLOPS_A_TURN) / Math.min(...times) / 1e6;
}
