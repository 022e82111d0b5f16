import { unlessUserError, UserError } from '../../base/errors.ts';
import { decodeText } from '../../formats/text.ts';
import type { InputFiles } from '../files/input-files.ts';
import { folderOf } from '../files/paths.ts';

/** The default of Kaldi's extract_ivectors_online.sh. */
const USUAL_PERIOD = 10;

/** The frames that a row of online i-vectors stands for. Kaldi writes that in a file beside them. */
export async function ivectorPeriod(path: string, inputs: InputFiles): Promise<number> {
  const file = await inputs.open(`${folderOf(path)}ivector_period`).catch(unlessUserError);
  const period = file ? Number(decodeText(file.head)) : USUAL_PERIOD;
  if (Number.isInteger(period) && period > 0) return period;
  throw new UserError(
    `${file!.name} should hold a number of frames, such as ${USUAL_PERIOD}. Mend or remove it.`,
  );
}
