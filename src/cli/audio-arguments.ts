// What the commands of the form `MODEL AUDIO...` share.
import type { Command } from 'commander';
import type { Backend } from '../backends/backend.ts';
import { UserError } from '../base/errors.ts';
import { counted, formatCount } from '../base/units.ts';
import type { Finding } from '../data/check/report.ts';
import type { Setting } from '../data/set-files.ts';
import type { Model } from '../inference/model.ts';
import type { DataOptions } from '../node/data-options.ts';
import { type NodeHost, withNodeHost } from '../node/host.ts';
import { dataFor } from '../node/model-data.ts';
import { addBackendOptions, type BackendOptions, withBackend } from './backend-options.ts';
import { addFileOptions } from './data-options.ts';
import { openModel } from './model-options.ts';
import { showTask } from './status.ts';

export interface AudioOptions extends BackendOptions, Pick<DataOptions, 'segments'> {}

/** All that `forward` in inference/forward.ts takes. */
export interface AudioJob {
  readonly model: Model;
  readonly setting: Setting;
  readonly host: NodeHost;
  readonly backend: Backend;
}

export function addAudioArguments(command: Command): Command {
  return addFileOptions(addBackendOptions(command), 'segments')
    .argument('<model>', "a run's folder, or a .nerv or .safetensors file")
    .argument('<audio...>', 'recordings, folders of them, lists such as wav.scp, or -');
}

/** Recordings that cannot be read fail the command only once the rest have been written. */
export function withAudioJob(
  path: string,
  audio: string[],
  options: AudioOptions,
  work: (job: AudioJob) => Promise<void>,
): Promise<void> {
  return withNodeHost(options.threads, async (host) => {
    const imported = await openModel(path, {}, host);
    const given = await dataFor(imported, { feats: audio, segments: options.segments }, host);
    let unreadable: Finding | undefined;
    const setting: Setting = {
      ...given,
      onProgress: showTask,
      onUnreadable: (found) => (unreadable = found),
    };
    await withBackend(options.backend, host, (backend) =>
      work({ model: imported.model, setting, host, backend }),
    );
    if (unreadable) throw new UserError(unreadableText(unreadable));
  });
}

function unreadableText({ count, cases }: Finding): string {
  const lines = cases.map(({ key, detail }) => (detail?.startsWith(key!) ? detail : `${key}: ${detail}`));
  if (count > cases.length) lines.push(`and ${formatCount(count - cases.length)} more`);
  return [`All is written but ${counted(count, 'recording')} that could not be read:`, ...lines].join('\n  ');
}
