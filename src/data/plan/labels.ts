// Where labels come from.
import { unlessUserError, UserError } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import { firstFew } from '../../base/units.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { NOISE, UNKNOWN } from '../class-names.ts';
import { type DataFile, SET_NAMES } from '../config.ts';
import { type Format, formatOf, FORMATS } from '../files/format.ts';
import type { InputFiles } from '../files/input-files.ts';
import { endingOf, folderOf, isNote } from '../files/paths.ts';
import { placeOf, possibleLabels } from '../importers/columns.ts';
import { LETTER_CASE } from '../importers/options.ts';
import { type Grouping, groupingOf, isUnknown } from '../importers/path-rule.ts';
import { columnText, labelChoices } from './columns.ts';
import { hasWords, labelOf, pathsOf, SPEECH_COMMANDS, waysToSort } from './groupings.ts';
import { OpenQuestions } from './plan.ts';
import type { OpenTable, Planner } from './planner.ts';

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
const SPOKEN =
  /^(\d|zero|one|two|three|four|five|six|seven|eight|nine|yes|no|up|down|left|right|on|off|stop|go)$/i;
const NUMBERED = /^(spk|speaker|subject|actor|talker|session|fold|part|[fmps])[\W_]?\d+$/i;
const SHOWN = 5;

/** Gives whether the labels are settled. With nothing to choose from, it is for the check to say that there are none. */
export async function decideLabels(planner: Planner, files: readonly DataFile[]): Promise<boolean> {
  const lacking = planner.tables.find(
    ({ files, columns }) => files.row.role === 'labels' && placeOf(columns, 'label') === undefined,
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
  const notes = planner.tables.filter(({ files }) => files.row.role === 'metadata').slice(0, 1);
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
  const all = [...files.map(({ path }) => path), ...leading.flatMap((own) => own.paths)];
  return (
    paths.every((path) => folderOf(path) === folder || isUnknown(path)) &&
    (isUnknown(paths[0]) || all.some(beside) || leading.some(({ row }) => row.label))
  );
}

/** The files or the column that label the set that decides, if any do. */
export function labelSource(planner: Planner): string | undefined {
  const serves = ({ set }: DataFile): boolean =>
    set === 'all' || planner.leading.some(({ row }) => [set, 'all'].includes(row.set));
  const rows = planner.labels.length > 0 ? planner.labels : planner.transcripts.map(({ files }) => files);
  const files = rows.filter(({ row }) => serves(row)).map(({ row }) => row.path);
  const [open] = planner.tablesWith('label', 'features');
  return files.length > 0 ? `from ${firstFew(files, 2)}` : open && columnText(open, 'label');
}

function askForColumn({ decisions }: Planner, tables: readonly OpenTable[]): false {
  const choices = tables.flatMap(labelChoices);
  const text = `${tables[0]?.files.paths[0]} has no column headed "label". Which holds the labels?`;
  if (choices.length > 0) decisions.push({ id: 'label column', title: 'Labels', text, choices });
  return false;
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
