import { UserError } from '../../base/errors.ts';
import type { Dataset } from '../../data/types.ts';
import { logPriors } from '../../inference/output.ts';

const REMEDY = 'Give the counts of the labels that the model was trained on, as “class-counts”.';

/** `stated` are the class counts of a file or of the starting model. Without them, the training set is counted. */
export function checkPriors({ train, report, classes }: Dataset, stated?: Float32Array): void {
  if (!stated) {
    if (!train.readyMade) return;
    throw new UserError(
      `The model has no priors, and examples leave out too many frames to give them. ${REMEDY}`,
    );
  }
  const logs = logPriors(stated, classes.count);
  for (const { name, histogram } of report.sets) {
    const pdf = histogram.findIndex((frames, i) => frames > 0 && logs[i] > 0);
    if (pdf >= 0)
      throw new UserError(`The priors rule out pdf ${pdf}, which the ${name} alignments use. ${REMEDY}`);
  }
}
