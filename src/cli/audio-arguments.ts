// What the commands of the form `MODEL AUDIO...` share.
import type { Command } from 'commander';
import type { Backend } from '../backends/backend.ts';
import type { Setting } from '../data/set-files.ts';
import type { Model } from '../inference/model.ts';
import type { DataOptions } from '../node/data-options.ts';
import { type NodeHost, withNodeHost } from '../node/host.ts';
import { dataFor, openModel } from './model-options.ts';
import { addBackendOptions, type BackendOptions, collect, refuseIdleThreads } from './options.ts';
import { openBackend, showTask } from './status.ts';

export interface AudioOptions extends BackendOptions, Pick<DataOptions, 'segments'> {}

/** All that `forward` in inference/forward.ts takes. */
export interface AudioJob {
  readonly model: Model;
  readonly setting: Setting;
  readonly host: NodeHost;
  readonly backend: Backend;
}

export function addAudioArguments(command: Command): Command {
  return addBackendOptions(command)
    .argument('<model>', "a run's folder, or a .nerv or .safetensors file")
    .argument('<audio...>', 'recordings, folders of them, lists such as wav.scp, or -')
    .option('--segments <file>', "Kaldi's list of the utterances within recordings", collect);
}

export function withAudioJob(
  path: string,
  audio: string[],
  options: AudioOptions,
  work: (job: AudioJob) => Promise<void>,
): Promise<void> {
  refuseIdleThreads(options);
  return withNodeHost(options.threads, async (host) => {
    const imported = await openModel(path, {}, host);
    const given = await dataFor(imported, { feats: audio, segments: options.segments }, host);
    const backend = await openBackend(options.backend, host);
    try {
      await work({ model: imported.model, setting: { ...given, onProgress: showTask }, host, backend });
    } finally {
      backend.dispose();
    }
  });
}
