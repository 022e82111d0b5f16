import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { dataSchema } from '../data/config.ts';
import { requireSameFrontEnd } from '../data/plan/record.ts';
import type { Setting } from '../data/set-files.ts';
import type { ImportedModel } from '../exchange/models.ts';
import { streamsReadBy } from '../inference/model.ts';
import { applyDataOptions, type DataOptions, type DropContext, requireStreams } from './data-options.ts';

/** The data to apply a model to. Options say how a foreign model's features are made; ours know that themselves. */
export async function dataFor(
  { model, foreign }: Pick<ImportedModel, 'model' | 'foreign'>,
  options: DataOptions,
  host: FileHost,
  context?: DropContext,
): Promise<Setting> {
  if (options.data && (options.labels ?? options.segments))
    throw new UserError(
      '--labels and --segments go with --feats. With --data, they are found among its files.',
    );
  const base = { data: dataSchema.parse({}), frontEnd: model.frontEnd };
  const choice = await applyDataOptions(options, base, 'evaluate', host, context);
  requireStreams(options, streamsReadBy(model.graph));
  if (!foreign) requireSameFrontEnd(model.frontEnd, choice.frontEnd);
  return { ...choice, record: model.frontEnd };
}
