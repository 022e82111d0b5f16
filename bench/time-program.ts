import { spawnSync } from 'node:child_process';

/** Prints the wall and processor seconds of a program, which the shell's `times` reports. Gives its log, if it ran. */
export function timeProgram(name: string, ...command: string[]): string | undefined {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync('sh', ['-c', '"$@" && times', 'sh', ...command], {
    encoding: 'utf8',
  });
  const cpu = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, m, s]) => sum + 60 * Number(m) + Number(s),
    0,
  );
  const figures = `${((performance.now() - start) / 1000).toFixed(2)} s, ${cpu.toFixed(2)} s of processor`;
  console.log(`${name}: ${status === 0 ? figures : 'did not run'}`);
  return status === 0 ? stderr : undefined;
}
