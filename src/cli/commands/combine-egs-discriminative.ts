import type { Command } from 'commander';
import type { FileHost } from '../../base/host.ts';
import { InputFiles } from '../../data/files/input-files.ts';
import { combineExamples } from '../../data/sequence/combine.ts';
import { type Combining, PACKING } from '../../data/sequence/packing.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { withNodeHost } from '../../node/host.ts';
import { pathsToRead } from '../../node/specifiers.ts';
import { writeArchive } from '../feature-output.ts';
import { exitAsKaldi, MAX_INT } from '../kaldi-flags.ts';
import { wholeNumber } from '../options.ts';
import { log } from '../status.ts';

export function register(program: Command): void {
  const size = wholeNumber(1, MAX_INT);
  program
    .command('combine-egs-discriminative')
    .description(
      'pack examples for sequence training into longer ones, as nnet-combine-egs-discriminative does',
    )
    .argument('<examples>', "such as ark:in.degs; 'degs.*.ark' names several")
    .argument('<combined>', 'where to write, such as ark:out.degs')
    .option('--max-length <rows>', 'combine up to this length, context included', size, PACKING.maxLength)
    .option('--hard-max-length <rows>', 'discard an example that is longer', size, PACKING.hardMaxLength)
    .option('--batch-size <examples>', 'how many are considered at a time', size, PACKING.batchSize)
    .action((input: string, output: string, options: Combining) =>
      exitAsKaldi(() => withNodeHost(1, (host) => run(input, output, options, host))),
    );
}

async function run(input: string, output: string, options: Combining, host: FileHost): Promise<boolean> {
  const inputs = new InputFiles(host, []);
  try {
    const { read, written, discarded } = await writeArchive(output, (archive) =>
      combineExamples(pathsToRead(input), inputs, archive, options),
    );
    for (const { key, length } of discarded) {
      log(
        `Discarded ${quote(key)}: its length of ${length} exceeds --hard-max-length=${options.hardMaxLength}`,
      );
    }
    log(
      `Read ${read} discriminative neural-network training examples, wrote ${written}, discarded ${discarded.length}`,
    );
    return written > 0;
  } finally {
    await inputs.close();
  }
}
