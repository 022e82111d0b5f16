// Whether the labels are read as text, and what goes with text: a lexicon and a language model.
import { unlessUserError } from '../../base/errors.ts';
import { readTextGrid } from '../../formats/textgrid.ts';
import type { Task } from '../plan/plan.ts';
import { hasSentences } from '../plan/task.ts';
import { isPhoneTier } from '../plan/times.ts';
import { textSchema } from '../text/options.ts';
import type { ChosenFeatures } from './choose-features.ts';
import type { Sorting, Source } from './sorting.ts';

const NEITHER = 'none';
const SIDE_FILES = {
  lexicon: {
    title: 'Lexicon',
    text: 'Is the recogniser to learn phones, by a lexicon?',
    without: 'none, so letters are learnt',
  },
  'language-model': {
    title: 'Language model',
    text: 'Is decoding to use a language model?',
    without: 'none',
  },
} as const;

/** `labels` are those in use. */
export async function chooseTask(
  sorting: Sorting,
  features: ChosenFeatures[],
  labels: Source[],
): Promise<Task> {
  const offers = (labels.length > 0 ? labels : features.map(({ source }) => source)).map(
    ({ offer }) => offer,
  );
  const isText = sorting.task
    ? sorting.task === 'transcripts'
    : offers.some(({ sentences }) => sentences) || (await gridsAreText(sorting, labels));
  if (isText && !sorting.model) sorting.frontEnd.text = textSchema.parse({});
  for (const role of ['lexicon', 'language-model'] as const) chooseSideFile(sorting, role, isText);
  if (isText) return 'transcripts';
  const areRecordings = features[0]?.source.offer.features === 'recording';
  return areRecordings && !offers.some((offer) => offer.labels === 'frames') ? 'keywords' : 'frames';
}

async function gridsAreText(sorting: Sorting, labels: Source[]): Promise<boolean> {
  const paths = labels.flatMap(({ entries }) =>
    entries.flatMap(({ format, members }) => (format === 'textgrid' ? members : [])),
  );
  if (paths.length === 0) return false;
  const open = sorting.inputs.open.bind(sorting.inputs);
  // The importer reports a TextGrid that cannot be read.
  const tiers = (await open(paths[0]).then(readTextGrid).catch(unlessUserError)) ?? [];
  const { tier, gapLabel } = sorting.fixed;
  const arePhones = (tier ? [tier] : tiers.map(({ name }) => name)).every(isPhoneTier);
  const convention = (await hasSentences({ paths, open }).catch(unlessUserError))
    ? { answer: 'transcripts', reason: 'their intervals hold sentences' }
    : arePhones || gapLabel
      ? { answer: 'times', reason: arePhones ? 'their intervals hold phones' : 'the gaps have a label' }
      : undefined;
  const choices = [
    { value: 'transcripts', label: 'transcripts, for a recogniser' },
    { value: 'times', label: 'labels with times, a class for each frame' },
  ];
  const text = `What do TextGrids such as ${paths[0]} give?`;
  return (
    sorting.ask({ id: 'textgrids', title: 'Use of TextGrids', text, choices }, convention) === 'transcripts'
  );
}

/** Either changes what is learnt or measured, so one that merely came in a folder is offered, and not used. */
function chooseSideFile(sorting: Sorting, role: keyof typeof SIDE_FILES, isText: boolean): void {
  const entries = sorting.undecided(role);
  if (!isText)
    return sorting.setAside(entries, 'It is for a recogniser, and the labels are not read as text.');
  if (entries.length === 0) return;
  const { without, ...question } = SIDE_FILES[role];
  const named = entries.filter(({ path }) => sorting.dropped.has(path));
  const choices = [
    { value: NEITHER, label: without },
    ...entries.map(({ path }) => ({ value: path, label: path })),
  ];
  const convention =
    named.length === 0
      ? { answer: NEITHER, reason: 'none was given on its own' }
      : { answer: named[0].path, reason: 'it was given on its own' };
  const answer = sorting.ask({ id: role, ...question, choices }, named.length > 1 ? undefined : convention);
  sorting.assign(
    entries.filter(({ path }) => path === answer),
    role,
    'all',
  );
  sorting.setAside(entries, 'It is used only if it is given on its own, or chosen in the plan.');
}
