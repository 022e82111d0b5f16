import { spawnSync } from 'node:child_process';

/** Prints the wall and processor seconds of a program, which the shell's `times` reports. */
export function timeProgram(name: string, ...command: string[]): void {
  const start = performance.now();
  const { status, stdout } = spawnSync('sh', ['-c', '"$@" && times', 'sh', ...command], { encoding: 'utf8' });
  if (status !== 0) return console.log(`${name}: did not run`);
  const cpu = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, m, s]) => sum + 60 * Number(m) + Number(s),
    0,
  );
  console.log(
    `${name}: ${((performance.now() - start) / 1000).toFixed(2)} s, ${cpu.toFixed(2)} s of processor`,
  );
}
