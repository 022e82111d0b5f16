import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { dataSchema } from '../../data/config.ts';
import { streamBlocks, streamFeatures } from '../../data/feature-stream.ts';
import type { SetFiles } from '../../data/set-files.ts';
import { AUTOMATIC_METHOD, LAST_METHOD } from '../../formats/kaldi/compress.ts';
import type { DataOptions } from '../../node/data-options.ts';
import { withFiles } from '../../node/unchecked-data.ts';
import { addFileOptions, addFrontEndOptions } from '../data-options.ts';
import { fileFormatOf, writeArchive, writeFeatures } from '../feature-output.ts';
import { addSwitch } from '../kaldi-flags.ts';
import { refuseIdle, wholeNumber } from '../options.ts';
import { log } from '../status.ts';

interface CopyOptions extends DataOptions {
  readonly compress: boolean;
  readonly compressionMethod?: number;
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
  command.option(
    '--compression-method <1-7>',
    `as in Kaldi (default: ${AUTOMATIC_METHOD})`,
    wholeNumber(1, LAST_METHOD),
  );
  addFrontEndOptions(addFileOptions(command, 'cmvn')).action(copy);
}

async function copy(input: string, output: string, options: CopyOptions): Promise<void> {
  const { compress, compressionMethod = AUTOMATIC_METHOD } = options;
  refuseIdle('--compression-method', options.compressionMethod && !compress, 'without --compress');
  refuseIdle('--utt2spk', options.utt2spk && !options.cmvn, 'without --cmvn');
  if (compress && fileFormatOf(output))
    throw new UserError('Only Kaldi archives are compressed. Leave out --compress.');
  let count = 0;
  const copyBy = (stream: (files: SetFiles) => Promise<void>): Promise<void> =>
    withFiles({ ...options, feats: [input] }, dataSchema.parse({}), async (files) => {
      await stream(files);
      if (count === 0) throw new UserError(`${input} holds no features.`);
    });
  // Compression goes by the range of the whole matrix.
  if (compress) {
    await writeArchive(output, (archive) =>
      copyBy((files) =>
        streamFeatures(files, (key, frames) => {
          count++;
          return archive.write(key, (out) => out.compressedMatrix(frames, compressionMethod));
        }),
      ),
    );
  } else {
    await writeFeatures(output, (write) =>
      copyBy((files) =>
        streamBlocks(files, (...utterance) => {
          count++;
          return write(...utterance);
        }),
      ),
    );
  }
  log(`Copied ${count} feature ${count === 1 ? 'matrix' : 'matrices'}.`);
}
