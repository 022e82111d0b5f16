// What only the user can settle, before the data can be checked.
import { firstFew } from '../../base/units.ts';
import { UNKNOWN } from '../../data/class-names.ts';
import { baseName } from '../../data/files/paths.ts';
import { type Decision, isOpen } from '../../data/plan/plan.ts';
import { type RecipeInUse, useIntake } from '../data/intake.ts';
import { missingSources } from '../data/access.ts';
import { useJob } from '../project/job.ts';
import { useProject } from '../project/store.ts';
import { withOrigin } from '../run/origin.ts';

const REASONS_QUOTED = 3;

export function obstacle(): string | undefined {
  const missing = missingSources().map(({ name }) => name);
  if (missing.length > 0) return `The page cannot read your files yet. Add ${firstFew(missing, 4)} again.`;
  const { drop, stale, recipe } = useIntake.getState();
  if (stale) return undefined;
  const { files } = useProject.getState().data;
  if (
    useJob.getState().task === 'keywords' &&
    files.every(({ role, label }) => role === 'noise' || label === UNKNOWN)
  )
    return 'There are no words to learn yet. Name a word and record it, or drop a folder for each word.';
  const question = drop?.questions.find(isOpen);
  return question ? awaitsAnswer(question) : recipe && recipeObstacle(recipe);
}

export function awaitsAnswer({ text, choices }: Decision): string {
  return choices.length > 1 ? `Answer this first: ${text}` : text;
}

function recipeObstacle({ reading, agreed }: RecipeInUse): string | undefined {
  if (!reading) return undefined;
  const needed = reading.missing.filter(({ role }) => role !== 'parameters');
  if (needed.length > 0)
    return `The recipe needs ${needed.map(({ path }) => baseName(path)).join(', ')}. Add them.`;
  if (agreed || reading.missingParameters.length === 0) return undefined;
  return 'Some of the recipe’s parameters are in no file. Add their files, or tick “Initialise missing parameters”.';
}

/** If features or labels are lacking, why the files that the user may have meant for them are not in use. */
export function whyIgnored(): string[] {
  const { data, start } = withOrigin();
  const { files } = data;
  if (['features', 'labels'].every((needed) => files.some(({ role }) => role === needed))) return [];
  const ignored = useIntake
    .getState()
    .drop?.files.filter(
      ({ reason, path }, i) => reason && files[i].role === 'ignored' && !start.files.includes(path),
    );
  const lines = ignored?.map(({ path, reason }) => `${path} is ignored. ${reason}`) ?? [];
  return lines.length > REASONS_QUOTED ? ['“Ignored files” says why the other files are not in use.'] : lines;
}
