import type { Command } from 'commander';
import { counted } from '../../base/units.ts';
import { forward } from '../../inference/forward.ts';
import type { DataOptions } from '../../node/data-options.ts';
import { type NodeHost, withNodeHost } from '../../node/host.ts';
import { dataFor } from '../../node/model-data.ts';
import { addBackendOptions, type BackendOptions, withBackend } from '../backend-options.ts';
import { addFileOptions, addFrontEndOptions } from '../data-options.ts';
import { writeFeatures } from '../feature-output.ts';
import {
  addModelOptions,
  addPriorOption,
  MODEL_HELP,
  type ModelOptions,
  openModel,
} from '../model-options.ts';
import { refuseIdle } from '../options.ts';
import { log, showTask } from '../status.ts';

interface Options extends DataOptions, BackendOptions, ModelOptions {
  readonly output?: string;
}

export function register(program: Command): void {
  const command = program
    .command('forward')
    .description("write a model's posteriors, its log-likelihoods or the output of one of its layers")
    .argument('<model>', MODEL_HELP)
    .argument('<feats>', 'a Kaldi specifier, a file or folder of any supported format, or -')
    .argument(
      '<out>',
      'ark:FILE, ark,t:FILE, ark,scp:A,S or -; htk:, npy: or csv: and a folder; or one such file',
    )
    .option(
      '--output <what>',
      "posterior, loglike, scores or a layer's name (default: posterior, or loglike with --class-frame-counts)",
    );
  addFileOptions(addBackendOptions(command).optionsGroup('Data:'), 'cmvn', 'stream', 'segments');
  addFrontEndOptions(command);
  addPriorOption(addModelOptions(command.optionsGroup('The model:')));
  command.action((path: string, feats: string, out: string, options: Options) =>
    withNodeHost(options.threads, (host) => run(path, feats, out, options, host)),
  );
}

async function run(
  path: string,
  feats: string,
  out: string,
  options: Options,
  host: NodeHost,
): Promise<void> {
  const output = options.output ?? (options.classFrameCounts ? 'loglike' : 'posterior');
  refuseIdle(
    '--class-frame-counts',
    options.classFrameCounts && output !== 'loglike',
    `with --output ${output}`,
  );
  refuseIdle('--utt2spk', options.utt2spk && !options.cmvn, 'without --cmvn');
  let [utterances, frames] = [0, 0];
  await writeFeatures(out, async (write) => {
    const imported = await openModel(path, options, host);
    const setting = {
      ...(await dataFor(imported, { ...options, feats: [feats] }, host)),
      onProgress: showTask,
    };
    await withBackend(options.backend, host, (backend) =>
      forward(imported.model, output, setting, host, backend, (key, blocks, details) => {
        utterances++;
        frames += details.frames;
        return write(key, blocks, details);
      }),
    );
  });
  log(`Wrote ${output} for ${counted(frames, 'frame')} of ${counted(utterances, 'utterance')}.`);
}
