import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { printTable } from '../report.ts';
import { measureProgram } from '../time-program.ts';
import { TWO_SIZES, writeNetwork } from './network.ts';
import { secondsOf, type Trial, withPeak } from './trial.ts';

const ENDINGS = ['.nnet', '.nnet.txt', '.tnet', '.nerv', '.safetensors', '.lua', '.onnx'];
const deep = (layers: number): number[] => [429, ...Array<number>(layers).fill(16), 136];
/** The deep ones show what grows with the layers, as reading a recipe does. */
const NETWORKS = {
  '5.6 M weights': TWO_SIZES[0],
  '56 M weights': TWO_SIZES[1],
  '90 layers': deep(90),
  '900 layers': deep(900),
};

export async function convert(trial: Trial): Promise<void> {
  const columns: Map<string, string>[] = [];
  for (const widths of Object.values(NETWORKS)) columns.push(await figuresOf(trial, widths));
  printTable(
    'Converting',
    'Processor seconds and peak memory, with a safetensors file at the other end. Kaldi has its binary form there.',
    ['', ...Object.keys(NETWORKS)],
    Array.from(columns[0].keys(), (job) => [job, ...columns.map((figures) => figures.get(job)!)]),
  );
}

async function figuresOf({ folder, run }: Trial, widths: readonly number[]): Promise<Map<string, string>> {
  const [binary, source] = [await writeNetwork(folder, widths), join(folder, 'source.safetensors')];
  run('convert', binary, source);
  const figures = new Map<string, string>();
  const work = join(folder, 'work');
  for (const ending of ENDINGS) {
    mkdirSync(work);
    const [out, back] = [join(work, `out${ending}`), join(work, 'back.safetensors')];
    figures.set(`to ${ending}`, withPeak(run('convert', source, out)));
    if (ending !== '.onnx') figures.set(`from ${ending}`, withPeak(run('convert', out, back)));
    if (ending === '.nnet.txt') {
      figures.set('nnet-copy, from text', secondsOf(measureProgram('nnet-copy', out, back)));
      figures.set(
        'nnet-copy, to text',
        secondsOf(measureProgram('nnet-copy', '--binary=false', binary, out)),
      );
    }
    rmSync(work, { recursive: true });
  }
  return figures;
}
