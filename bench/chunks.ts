/**
 * Writes and reads the Switchboard net as a chunk file, beside Kaldi's `nnet-copy` doing so in its text format.
 * Run with `npx tsx bench/chunks.ts` and Kaldi on PATH. Fails if a bit changes or a target is missed.
 */
import { execFileSync } from 'node:child_process';
import { open, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { zeros, type Matrix } from '../src/base/matrix.ts';
import { Random } from '../src/base/random.ts';
import type { Chunk } from '../src/formats/nerv/chunk.ts';
import { readChunks } from '../src/formats/nerv/read.ts';
import { writeChunks } from '../src/formats/nerv/write.ts';
import { NETS } from '../src/analysis/benchmark.ts';
import { makeScratchFolder } from './scratch.ts';

const WIDTHS = NETS.switchboard;
const LAYERS = WIDTHS.slice(1).map((outputs, i) => ({ inputs: WIDTHS[i], outputs }));
const TARGET_SPEEDUP = 2;
/** Memory beyond the model itself, with room for matrices that wait for the garbage collector. */
const TARGET_EXTRA_MB = 200;

interface Result {
  writeSeconds: number;
  readSeconds: number;
  fileMB: number;
}

function randomMatrix(rows: number, cols: number, random: Random): Matrix {
  const matrix = zeros(rows, cols);
  random.fillUniform(matrix.data, -0.2, 0.2);
  return matrix;
}

function randomNet(): Chunk[] {
  const random = new Random(1, 'weights');
  return LAYERS.flatMap(({ inputs, outputs }, i): Chunk[] => [
    { id: `affine${i}_ltp`, type: 'nerv.LinearTransParam', matrix: randomMatrix(inputs, outputs, random) },
    { id: `affine${i}_bp`, type: 'nerv.BiasParam', matrix: randomMatrix(1, outputs, random) },
  ]);
}

async function seconds(job: () => unknown): Promise<number> {
  const start = performance.now();
  await job();
  return (performance.now() - start) / 1000;
}

async function timeChunks(net: Chunk[], path: string): Promise<Result> {
  const file = await open(path, 'w+');
  const writeSeconds = await seconds(() => writeChunks({ write: (bytes) => file.appendFile(bytes) }, net));
  const { size } = await file.stat();
  const read = async (offset: number, length: number): Promise<Uint8Array> => {
    const { buffer, bytesRead } = await file.read(new Uint8Array(length), 0, length, offset);
    return buffer.subarray(0, bytesRead);
  };
  let same = 0;
  const readSeconds = await seconds(async () => {
    for await (const { matrix } of readChunks({ name: path, size, read })) {
      if (Buffer.from(matrix.data.buffer).equals(Buffer.from(net[same].matrix.data.buffer))) same++;
    }
  });
  await file.close();
  if (same !== net.length) throw new Error(`${net[same].id} did not come back bit for bit`);
  return { writeSeconds, readSeconds, fileMB: size / 1e6 };
}

/** `nnet-copy` always reads and writes, so the time of a binary copy is taken off both of its figures. */
async function timeKaldi(folder: string): Promise<Result> {
  const run = (program: string, ...args: string[]): unknown =>
    execFileSync(program, args, { cwd: folder, stdio: 'pipe' });
  const layers = LAYERS.map(
    ({ inputs, outputs }) =>
      `<AffineTransform> <InputDim> ${inputs} <OutputDim> ${outputs} <ParamStddev> 0.1\n`,
  );
  await writeFile(join(folder, 'proto'), layers.join(''));
  run('nnet-initialize', 'proto', 'binary.nnet');
  const overhead = await seconds(() => run('nnet-copy', 'binary.nnet', 'copy.nnet'));
  const write = await seconds(() => run('nnet-copy', '--binary=false', 'binary.nnet', 'text.nnet'));
  const read = await seconds(() => run('nnet-copy', 'text.nnet', 'copy.nnet'));
  const { size } = await stat(join(folder, 'text.nnet'));
  return { writeSeconds: write - overhead, readSeconds: read - overhead, fileMB: size / 1e6 };
}

function describe({ writeSeconds, readSeconds, fileMB }: Result): string {
  return `write ${writeSeconds.toFixed(2)} s, read ${readSeconds.toFixed(2)} s, ${fileMB.toFixed(0)} MB`;
}

const folder = makeScratchFolder();
const net = randomNet();
const before = process.memoryUsage.rss();
const ours = await timeChunks(net, join(folder, 'model.nerv'));
const extraMB = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
console.log(`Nerv Studio: ${describe(ours)}, ${extraMB.toFixed(0)} MB of memory beyond the model`);
const kaldi = await timeKaldi(folder);
console.log(`nnet-copy:   ${describe(kaldi)}`);
const speedups = [kaldi.writeSeconds / ours.writeSeconds, kaldi.readSeconds / ours.readSeconds];
console.log(`Speed-up:    write ${speedups[0].toFixed(1)}x, read ${speedups[1].toFixed(1)}x`);
if (Math.min(...speedups) < TARGET_SPEEDUP || extraMB > TARGET_EXTRA_MB) {
  console.error(`Missed the target: ${TARGET_SPEEDUP}x, within ${TARGET_EXTRA_MB} MB.`);
  process.exitCode = 1;
}
