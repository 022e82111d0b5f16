import { UserError } from '../../base/errors.ts';
import { readObject } from '../../formats/kaldi/archive.ts';
import { readTransitionModel, type TransitionModel } from '../../formats/kaldi/transition-model.ts';
import { classCountOf } from '../class-table.ts';
import type { DataConfig } from '../config.ts';
import type { InputFiles } from '../files/input-files.ts';
import type { Classes } from '../types.ts';

/** The transition model that lattices are read with. It refuses settings that whole utterances cannot follow. */
export async function transitionsFor(
  data: DataConfig,
  inputs: InputFiles,
  classes?: Classes,
): Promise<TransitionModel> {
  const row = data.files.find(({ role }) => role === 'transition-model');
  if (!row) {
    throw new UserError(
      'Sequence training needs lattices, alignments of transition-ids and the final.mdl that made them ' +
        'as “transition-model”. Add them, or train by cross entropy.',
    );
  }
  if (data.transitionIdsAs !== 'pdfs')
    throw new UserError('Sequence training scores pdfs. Let transition-ids become pdfs, and not phones.');
  if (data.files.some(({ role }) => role === 'weights') || data.selection.keepProportion !== 1) {
    throw new UserError(
      'Sequence training uses every frame once. Leave out the frame weights, and set the keep proportion to 1.',
    );
  }
  const model = await readObject(await inputs.open(row.path), readTransitionModel);
  if (classes && classCountOf(model.pdfs) !== classes.count) {
    throw new UserError(
      `${row.path} has ${classCountOf(model.pdfs)} pdfs, but the network has ${classes.count} classes. ` +
        'Give the final.mdl that the network was trained for.',
    );
  }
  return model;
}
