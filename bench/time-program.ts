import { spawnSync } from 'node:child_process';

export interface Measured {
  readonly succeeded: boolean;
  readonly seconds: number;
  /** User and system time, as the shell's `times` reports it. */
  readonly processorSeconds: number;
  readonly log: string;
}

export function measureProgram(...command: string[]): Measured {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync('sh', ['-c', '"$@" >&2 && times', 'sh', ...command], {
    encoding: 'utf8',
  });
  const processorSeconds = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, m, s]) => sum + 60 * Number(m) + Number(s),
    0,
  );
  return {
    succeeded: status === 0,
    seconds: (performance.now() - start) / 1000,
    processorSeconds,
    log: stderr,
  };
}

/** Prints the wall and processor seconds of a program. Gives its log, if it ran. */
export function timeProgram(name: string, ...command: string[]): string | undefined {
  const { succeeded, seconds, processorSeconds, log } = measureProgram(...command);
  const figures = `${seconds.toFixed(2)} s, ${processorSeconds.toFixed(2)} s of processor`;
  console.log(`${name}: ${succeeded ? figures : 'did not run'}`);
  return succeeded ? log : undefined;
}

/** Node's flags that make a program log its peak memory. */
export const LOG_PEAK = [
  '--import',
  `data:text/javascript,process.on('exit', () => console.error('Peak KiB', process.resourceUsage().maxRSS));`,
];

/** Runs Node, which must succeed, and logs its peak memory. */
export function measureNode(...args: string[]): Measured {
  const measured = measureProgram(process.execPath, ...LOG_PEAK, ...args);
  if (!measured.succeeded) throw new Error(`${args.join(' ')} failed:\n${measured.log}`);
  return measured;
}

/** Threads log it too, so the last figure is the one that counts. */
export function peakBytesIn(log: string): number {
  return 1024 * Number([...log.matchAll(/Peak KiB (\d+)/g)].at(-1)![1]);
}
