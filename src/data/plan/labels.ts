// Where labels and speakers come from.
import { unlessUserError, UserError } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import { firstFew } from '../../base/units.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { decodeText } from '../../formats/text.ts';
import { NOISE, UNKNOWN } from '../class-names.ts';
import { type DataFile, MAIN_STREAM, SET_NAMES, type SetName } from '../config.ts';
import { type Format, formatOf, FORMATS } from '../files/format.ts';
import type { InputFiles } from '../files/input-files.ts';
import { endingOf, folderOf, isNote, partsOf } from '../files/paths.ts';
import { foldName, placeOf, possibleLabels } from '../importers/columns.ts';
import { type ColumnUse, LETTER_CASE, NO_SPEAKERS } from '../importers/options.ts';
import {
  type Grouping,
  groupingOf,
  groupingsOf,
  isUnknown,
  nameParts,
  ruleName,
} from '../importers/path-rule.ts';
import { labelChoices } from './columns.ts';
import { OpenQuestions } from './plan.ts';
import type { OpenTable, Planner } from './planner.ts';

/** The formats in which each file is named after its utterance. */
export const NAMED_FILES: readonly Format[] = ['recording', 'htk', 'npy', 'table'];
/** Whatever these hold, it is not labels. */
const NOT_LABELS: readonly Format[] = [
  'recording',
  'other-audio',
  'htk',
  'htk-config',
  'kaldi-config',
  'nerv',
  'recipe',
  'tnet',
  'nnet1',
  'nnet2',
  'safetensors',
  'lexicon',
  'language-model',
  'empty',
];
/** Corpora whose file names start with the speaker. */
const SPEECH_COMMANDS = /(^|\/)[\da-f]{8}_nohash_\d+\.\w+$/;
const LIBRISPEECH = /(^|\/)(\d+)\/(\d+)\/\2-\3-\d+\.\w+$/;
const SPOKEN =
  /^(\d|zero|one|two|three|four|five|six|seven|eight|nine|yes|no|up|down|left|right|on|off|stop|go)$/i;
const NUMBERED = /^(spk|speaker|subject|actor|talker|session|fold|part|[fmps])[\W_]?\d+$/i;
const SHOWN = 5;

/** Gives whether the labels are settled. With nothing to choose from, it is for the check to say that there are none. */
export async function decideLabels(planner: Planner, files: readonly DataFile[]): Promise<boolean> {
  const lacking = planner.tables.find(
    ({ reach, columns }) => reach.row.role === 'labels' && placeOf(columns, 'label') === undefined,
  );
  const named = planner.leading.flatMap(({ row }) => row.label ?? []);
  const allNamed = named.length > 0 && named.length === planner.leading.length;
  const source = allNamed ? `as named: ${firstFew(named, SHOWN)}` : labelSource(planner);
  if (lacking) return askForColumn(planner, [lacking]);
  if (source) planner.state('labelFrom', 'Labels', source);
  if (source) return true;
  const paths = pathsOf(planner);
  const isSet = planner.frontEnd.labelFrom !== undefined;
  const ownTables = planner.tablesWith('feature');
  if (paths.length === 0 || (!isSet && ownTables.length > 0 && paths.length <= SET_NAMES.length))
    return askForColumn(planner, ownTables.slice(0, 1));

  const groupings = planner.once(waysToSort);
  const isCommands = paths.every((path) => SPEECH_COMMANDS.test(path));
  const notes = planner.tables.filter(({ reach }) => reach.row.role === 'metadata').slice(0, 1);
  const columns = isSet ? [] : [...notes, ...ownTables.slice(0, 1)].flatMap(labelChoices);
  const rules = groupings.map((grouping) => ({ value: grouping.rule, label: labelOf(grouping, 'classes') }));
  const doubts = isSet || isCommands ? [] : await doubtsAbout(files, planner.inputs);
  const isOneWord = standsAlone(planner, files, paths) && (isCommands || groupings.length < 2);
  if (!isSet && !isOneWord && columns.length + rules.length === 0) {
    if (doubts.length > 0) throw new UserError([...doubts, 'Nothing else gives the classes.'].join('\n'));
    return false;
  }
  // A table of speakers is understood; one with other classes in it may have the labels.
  const hasSpareColumn = notes.some((open) =>
    possibleLabels(open.table.layout, open.columns).some((i) => open.columns[i].use === 'unused'),
  );
  const byFolder =
    doubts.length === 0 && !hasSpareColumn && (isCommands || isOneWord || areClassFolders(groupings));
  const answer = planner.decide({
    path: ['labelFrom'],
    title: 'Labels',
    text: `${doubts.join(' ') || 'There are no label files.'} What gives the class of a file such as ${paths[0]}?`,
    choices: [...rules, ...columns],
    convention: byFolder ? { value: 'folder', reason: 'there is a folder for each class' } : undefined,
    labelOf: (rule) => labelOf(groupingOf(paths, rule) ?? { rule, groups: [] }, 'classes'),
  });
  return answer !== undefined;
}

/** Whether there is one word's folder, and beside it only other speech, noise or rows that name their own classes. */
function standsAlone({ leading }: Planner, files: readonly DataFile[], paths: readonly string[]): boolean {
  const folder = folderOf(paths[0]);
  const beside = (path: string): boolean =>
    [UNKNOWN, NOISE].some((name) => path.startsWith(`${folderOf(folder.slice(0, -1))}${name}/`));
  const all = [...files.map(({ path }) => path), ...leading.flatMap((reach) => reach.paths)];
  return (
    paths.every((path) => folderOf(path) === folder || isUnknown(path)) &&
    (isUnknown(paths[0]) || all.some(beside) || leading.some(({ row }) => row.label))
  );
}

/** The files or the column that label the set that decides, if any do. */
export function labelSource(planner: Planner): string | undefined {
  const serves = ({ set }: DataFile): boolean =>
    set === 'all' || planner.leading.some(({ row }) => [set, 'all'].includes(row.set));
  const rows = planner.labels.length > 0 ? planner.labels : planner.transcripts.map(({ reach }) => reach);
  const files = rows.filter(({ row }) => serves(row)).map(({ row }) => row.path);
  const [open] = planner.tablesWith('label', 'features');
  return files.length > 0 ? `from ${firstFew(files, 2)}` : open && columnText(open, 'label');
}

function askForColumn({ decisions }: Planner, tables: readonly OpenTable[]): false {
  const choices = tables.flatMap(labelChoices);
  const text = `${tables[0]?.reach.paths[0]} has no column headed "label". Which holds the labels?`;
  if (choices.length > 0) decisions.push({ id: 'label column', title: 'Labels', text, choices });
  return false;
}

/** Other speech may be laid out and named in any way, so it counts only where there is nothing else. */
function pathsOf({ leading }: Planner): string[] {
  const named = leading.filter(
    ({ row, format }) => row.stream === MAIN_STREAM && !row.label && NAMED_FILES.includes(format),
  );
  const all = named.flatMap(({ paths }) => paths);
  return all.every(isUnknown) ? all : all.filter((path) => !isUnknown(path));
}

function waysToSort(planner: Planner): Grouping[] {
  return groupingsOf(pathsOf(planner));
}

function labelOf({ rule, groups }: Omit<Grouping, 'signature'>, noun: string): string {
  const shown = groups.slice(0, SHOWN).join(', ') + (groups.length > SHOWN ? ', …' : '');
  return groups.length > 0 ? `${ruleName(rule)}: ${groups.length} ${noun} (${shown})` : ruleName(rule);
}

function hasWords({ groups }: Grouping): boolean {
  return groups.some((group) => /\p{L}/u.test(group));
}

/**
 * Folders are classes unless they have a second reading: as speakers, with the class in the names or in other folders.
 * So beside them there may be only the number of a take; and a speaker too, if the folders are plainly spoken words.
 */
function areClassFolders([first, ...others]: readonly Grouping[]): boolean {
  if (first?.rule !== 'folder' || others.some(({ rule }) => rule.startsWith('folder'))) return false;
  const areSpoken = ({ groups }: Grouping): boolean =>
    2 * groups.filter((own) => SPOKEN.test(own)).length > groups.length;
  const words = others.filter(hasWords);
  if (first.groups.every((group) => NUMBERED.test(group)) || others.length - words.length > 1) return false;
  return words.length === 0 || (words.length === 1 && areSpoken(first) && !areSpoken(words[0]));
}

/** Why some files that came with the features, and could be labels for all that is known, are not used. */
async function doubtsAbout(files: readonly DataFile[], inputs: InputFiles): Promise<string[]> {
  const doubts = new Map<Format, string>();
  const unused = files.filter(({ role, path }) => role === 'ignored' && !isNote(path));
  for (const [{ path, reason = '' }] of groupsOf(unused, (file) => endingOf(file.path))) {
    const format =
      (await inputs
        .expand(path)
        .then(([first]) => inputs.sample(first))
        .then(formatOf, unlessUserError)) ?? 'binary';
    if (!NOT_LABELS.includes(format) && !doubts.has(format))
      doubts.set(
        format,
        `${path}${format === 'archive' ? '' : `, ${FORMATS[format]},`} may hold the labels, but is not used. ${reason}`.trim(),
      );
  }
  return [...doubts.values()];
}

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
    planner.transcripts.find(({ sample }) => sample.some(({ speaker }) => speaker))?.reach.row;
  return list ? `from ${list.path}` : open && columnText(open, 'speaker');
}

function columnText({ columns, reach }: OpenTable, use: ColumnUse): string {
  return `the column "${columns[placeOf(columns, use)!].name}" of ${reach.paths[0]}`;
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

/** Only reading all the labels shows whether it matters. Phone alphabets tell s from S, and people type Yes for yes. */
export function askAboutCase(twins: readonly string[] | undefined): void {
  if (!twins) return;
  const text = `The labels ${twins.map(quote).join(' and ')} differ only in letter case. Are such labels one class?`;
  const choices = LETTER_CASE.map((value) => ({
    value,
    label: value === 'ignore' ? 'one class' : 'different classes',
    change: { path: ['frontEnd', 'letterCase'], value },
  }));
  throw new OpenQuestions([{ id: 'letterCase', title: 'Letter case', text, choices }]);
}
