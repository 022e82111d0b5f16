// npm run bench:gpu-host -- --help
import { spawnSync } from 'node:child_process';
import { openSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { UserError } from '../../src/base/errors.ts';
import { formatBytes } from '../../src/base/units.ts';
import { ROOT } from '../bundles.ts';
import { FOLDER, pack } from './archive.ts';
import { addCompareOptions, compareArguments, type CompareOptions } from './options.ts';

const REPORT = join(ROOT, 'build', `${FOLDER}.md`);

/** One connection sends the archive, runs it and clears up. It unpacks at home, as /tmp may forbid programs. */
function runOn(host: string, archive: string, command: string): void {
  const script = `d=$(mktemp -d ${FOLDER}.XXXXXX) && trap "rm -r $d" EXIT && trap exit HUP PIPE && tar -xJf - -C $d && $d/${command}`;
  const { error, status, stdout } = spawnSync('ssh', ['--', host, `sh -c '${script}'`], {
    stdio: [openSync(archive, 'r'), 'pipe', 'inherit'],
  });
  if (error) throw new UserError(`ssh did not start: ${error.message}`);
  if (stdout.length === 0) throw new UserError(`No report came back from ${host}.`);
  process.stdout.write(stdout);
  writeFileSync(REPORT, stdout);
  console.error(`Saved as ${REPORT}.`);
  process.exitCode = status ?? 1;
}

async function packAndRun(host: string | undefined, options: CompareOptions): Promise<void> {
  const archive = await pack();
  console.error(`Packed ${archive} (${formatBytes(statSync(archive).size)}).`);
  const command = [`${FOLDER}/run`, ...compareArguments(options)].join(' ');
  if (host !== undefined) return runOn(host, archive, command);
  console.error(`Copy it to the host, and there: tar -xf ${FOLDER}.tar.xz && ${command}`);
}

await addCompareOptions(program.name('npm run bench:gpu-host --'))
  .description(
    'Packs the GPU comparison for a Linux x86-64 host with no network, and runs it there if one is named.',
  )
  .argument('[host]', 'as ssh takes it')
  .action(packAndRun)
  .parseAsync()
  .catch((error) => (error instanceof UserError ? program.error(error.message) : Promise.reject(error)));
