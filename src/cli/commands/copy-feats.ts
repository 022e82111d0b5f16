import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { dataSchema } from '../../data/config.ts';
import { streamFeatures } from '../../data/feature-stream.ts';
import { AUTOMATIC_METHOD, LAST_METHOD } from '../../formats/kaldi/compress.ts';
import { type DataOptions, addFrontEndOptions } from '../data-options.ts';
import { writeFeatures } from '../feature-output.ts';
import { addSwitch } from '../kaldi-flags.ts';
import { collect, wholeNumber } from '../options.ts';
import { withFiles } from '../unchecked-data.ts';

interface CopyOptions extends DataOptions {
  readonly compress: boolean;
  readonly compressionMethod: number;
}

export function register(program: Command): void {
  const command = program
    .command('copy-feats')
    .description('convert features between Kaldi, HTK, npy and CSV')
    .argument('<in>', 'a Kaldi specifier, a file or folder of any supported format, or -')
    .argument(
      '<out>',
      'ark:FILE, ark,t:FILE or ark,scp:A,S; htk:, npy:, csv: or tsv: and a folder; or one such file',
    );
  addSwitch(command, 'compress', 'write compressed Kaldi matrices', false);
  command
    .option('--compression-method <1-7>', 'as in Kaldi', wholeNumber(1, LAST_METHOD), AUTOMATIC_METHOD)
    .option('--cmvn <spec>', 'apply these CMVN statistics', collect)
    .option('--utt2spk <file>', 'speakers, if the statistics are by speaker', collect);
  addFrontEndOptions(command).action(copy);
}

async function copy(input: string, output: string, options: CopyOptions): Promise<void> {
  let count = 0;
  await writeFeatures(output, options.compress ? options.compressionMethod : undefined, (write) =>
    withFiles({ ...options, feats: [input] }, dataSchema.parse({}), async (files) => {
      await streamFeatures(files, (key, frames, details) => {
        count++;
        return write(key, frames, details);
      });
      if (count === 0) throw new UserError(`${input} holds no features.`);
    }),
  );
  console.error(`Copied ${count} feature ${count === 1 ? 'matrix' : 'matrices'}.`);
}
