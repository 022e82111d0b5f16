// Where speakers come from.
import { decodeText } from '../../formats/text.ts';
import type { SetName } from '../config.ts';
import { partsOf } from '../files/paths.ts';
import { foldName } from '../importers/columns.ts';
import { NO_SPEAKERS } from '../importers/options.ts';
import { type Grouping, groupingOf, nameParts, ruleName } from '../importers/path-rule.ts';
import { columnText } from './columns.ts';
import { hasWords, labelOf, pathsOf, SPEECH_COMMANDS, waysToSort } from './groupings.ts';
import type { Planner } from './planner.ts';

/** Its names start with the speaker. */
const LIBRISPEECH = /(^|\/)(\d+)\/(\d+)\/\2-\3-\d+\.\w+$/;

export async function decideSpeakers(planner: Planner, sets: readonly SetName[]): Promise<void> {
  const source = speakerSource(planner);
  if (source) return planner.state('speakerFrom', 'Speakers', source);
  const { validation } = planner.data;
  const paths = pathsOf(planner);
  const groupings = await notClasses(planner, paths);
  // A model's rule is for the names that it was trained on.
  const recorded = planner.frontEnd.speakerFrom;
  if (
    planner.isRecorded(['speakerFrom']) &&
    recorded !== NO_SPEAKERS &&
    paths.length > 0 &&
    !groupings.some(({ rule }) => rule === recorded)
  )
    planner.set(['speakerFrom']);

  // Numbers are most often takes. Whole groups are held out, so taking others for speakers can flatter no figure.
  const [likely, rival] = validation.format1
    ? []
    : groupings.filter((own) => hasWords(own) && (!planner.frontEnd.text || isRegular(paths, own)));
  const corpus = [SPEECH_COMMANDS, LIBRISPEECH].findIndex(
    (name) => paths.length > 0 && paths.every((path) => name.test(path)),
  );
  const ofCorpus = corpus >= 0 &&
    !validation.format1 && { value: 'name:1', reason: `as in ${['Speech Commands', 'LibriSpeech'][corpus]}` };
  const splits =
    sets[0] === 'train' && !sets.includes('cv') && ['auto', 'speaker'].includes(validation.splitBy);
  const unknown = { value: NO_SPEAKERS, reason: 'nothing plainly names them', implied: true };
  const named = likely && { value: likely.rule, reason: 'nothing else in the paths has words' };
  planner.decide({
    path: ['speakerFrom'],
    title: 'Speakers',
    text: `Validation should be on new speakers. What gives the speaker of a file such as ${paths[0]}?`,
    choices: [
      ...groupings.map((grouping) => ({ value: grouping.rule, label: labelOf(grouping, 'speakers') })),
      { value: NO_SPEAKERS, label: 'not known' },
    ],
    convention: ofCorpus || (rival ? (splits ? undefined : unknown) : (named ?? unknown)),
    labelOf: ruleName,
  });
}

/** Sentences are often filed and named by their subject. Speakers would give every path the same shape. */
function isRegular(paths: readonly string[], { rule }: Grouping): boolean {
  const split = rule.startsWith('folder') ? partsOf : nameParts;
  return new Set(paths.map((path) => split(path).length)).size === 1;
}

/** The file or column that names them, if there is one. */
export function speakerSource(planner: Planner): string | undefined {
  const [open] = planner.tablesWith('speaker');
  const list =
    planner.data.files.find(({ role }) => role === 'utt2spk') ??
    planner.transcripts.find(({ sample }) => sample.some(({ speaker }) => speaker))?.files.row;
  return list ? `from ${list.path}` : open && columnText(open, 'speaker');
}

/** The ways of sorting the files, but for the one that their labels make. */
async function notClasses(planner: Planner, paths: readonly string[]): Promise<Grouping[]> {
  const { frontEnd, labels } = planner;
  const classes =
    frontEnd.labelFrom && labels.length === 0 ? groupingOf(paths, frontEnd.labelFrom) : undefined;
  const groupings = planner.once(waysToSort).filter(({ signature }) => signature !== classes?.signature);
  const words = new Set<string>();
  for (const {
    open,
    paths: [path],
  } of groupings.length > 0 ? labels : [])
    for (const word of decodeText((await open(path)).head).split(/[\s,;"]+/)) words.add(foldName(word));
  return groupings.filter((own) => !hasWords(own) || !own.groups.some((group) => words.has(foldName(group))));
}
