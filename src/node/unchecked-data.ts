import { type DataConfig, frontEndSchema } from '../data/config.ts';
import { withSetFiles } from '../data/dataset.ts';
import type { SetFiles } from '../data/set-files.ts';
import { type DataOptions, applyDataOptions } from './data-options.ts';
import { withNodeHost } from './host.ts';

/** Opens the files that flags name for a command that converts data, and so needs no check before training. */
export function withFiles<T>(
  options: DataOptions,
  data: DataConfig,
  use: (files: SetFiles) => Promise<T>,
  frontEnd = frontEndSchema.parse({}),
): Promise<T> {
  return withNodeHost(1, async (host) => {
    const setting = await applyDataOptions(options, { data, frontEnd }, 'train', host);
    return withSetFiles('train', setting, host, use);
  });
}
