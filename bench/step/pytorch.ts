// PyTorch in a process of its own.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { UserError } from '../../src/base/errors.ts';
import type { ComputeHost } from '../../src/base/host.ts';
import type { Problem } from '../../src/analysis/benchmark.ts';
import { describeAdapter } from './adapter.ts';
import { RULE, startingLayers, type Entrant } from './entrant.ts';
import protocol from './protocol.py?raw';
import program from './pytorch.py?raw';
import type { AnyTrial, Trial } from './trial.ts';

export async function enter(problem: Problem, trial: Trial, host: ComputeHost): Promise<Entrant> {
  const { frames, labels } = problem;
  const layers = startingLayers(problem, (matrix) => matrix);
  const dims = [frames.cols, ...layers.map(({ bias }) => bias.cols)];
  const device = await torchDevice(trial, host);
  const arrays = [frames.data, labels, ...layers.flatMap(({ weights, bias }) => [weights.data, bias.data])];
  return startPython(program, { dims, rows: frames.rows, rule: RULE, device }, arrays);
}

/** The CPU, if that is what ours uses. */
export async function torchDevice({ device }: AnyTrial, host: ComputeHost): Promise<'cpu' | 'cuda'> {
  return device === 'wasm' || (await describeAdapter(await host.gpu()))!.software ? 'cpu' : 'cuda';
}

/** Runs a program that follows protocol.py. */
export async function startPython(
  source: string,
  settings: object,
  arrays: ArrayBufferView[],
): Promise<Entrant> {
  const python = spawn('python3', ['-c', `${protocol}\n${source}`, JSON.stringify(settings)]);

  // If Python does not start, or stops, writing fails and its output ends. `answer` then tells why.
  python.on('error', () => {}).stdin.on('error', () => {});
  const log = text(python.stderr);
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  async function answer(): Promise<string> {
    const { done, value } = await lines.next();
    if (done) throw new UserError((await log).trim().split('\n').at(-1) || 'python3 did not run');
    return value;
  }

  for (const { buffer, byteOffset, byteLength } of arrays)
    python.stdin.write(new Uint8Array(buffer, byteOffset, byteLength));
  return {
    detail: await answer(),
    async step(count) {
      python.stdin.write(`${count}\n`);
      return Number(await answer());
    },
    dispose: () => void python.stdin.end(),
  };
}
