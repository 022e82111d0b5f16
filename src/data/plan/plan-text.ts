// The plan as the command line prints it.
import { groupsOf } from '../../base/lists.ts';
import { firstFew } from '../../base/units.ts';
import type { Choice, DataPlan, Decision, PlannedFile, TablePlan } from './plan.ts';

const NAME_WIDTH = 14;
const SHOWN = 3;
const SHOWN_FEATURES = 12;

/** A line for each file in use, for each reason why others are not, and for each decision that has been made. */
export function planText({ files, decisions, tables }: DataPlan): string {
  const used = files.filter(({ role }) => role !== 'ignored');
  const lines: [string, string][] = [
    ...used.map((file): [string, string] => [`${file.set} ${file.role}`, fileText(file)]),
    ...groupsOf(
      files.filter(({ role }) => role === 'ignored'),
      ({ reason }) => reason,
    ).map(unusedLine),
    ...tables.map(tableLine),
    ...decisions.flatMap(decisionLine),
  ];
  return lines.map(([name, text]) => `${name.padEnd(NAME_WIDTH)}  ${text}`).join('\n');
}

/** `howTo` says what to write for a choice. */
export function questionText(
  question: Decision,
  howTo: (choice: Choice, question: Decision) => string,
): string {
  const lineFor = (choice: Choice): string => {
    const isPlain = choice.label === choice.value || (choice.change && choice.change.value === undefined);
    return `  ${howTo(choice, question)}${isPlain ? '' : `  for ${choice.label}`}`;
  };
  return [question.text, ...question.choices.map(lineFor)].join('\n');
}

function fileText({ path, stream, role, description }: PlannedFile): string {
  return (
    path +
    (role === 'features' && stream !== 'main' ? ` (stream ${stream})` : '') +
    (description ? `: ${description}` : '')
  );
}

function unusedLine(alike: PlannedFile[]): [string, string] {
  const paths = firstFew(
    alike.map(({ path }) => path),
    SHOWN,
  );
  return [
    'not used',
    `${alike.length > 1 ? paths : fileText(alike[0])}. ${alike[0].reason ?? 'It is ignored.'}`,
  ];
}

function tableLine({ path, columns }: TablePlan): [string, string] {
  const parts = groupsOf(columns, ({ use, reason, options }) =>
    options ? '?' : use === 'unused' ? reason : use,
  ).map((alike) => {
    const [{ use, reason, options }] = alike;
    const names = firstFew(
      alike.map(({ name }) => name),
      SHOWN_FEATURES,
    );
    return options
      ? `in doubt: ${names}`
      : use === 'unused'
        ? `left out: ${names} (${reason})`
        : `${use}: ${names}`;
  });
  return ['columns', `${path}: ${parts.join('; ')}`];
}

function decisionLine({ id, title = id, choices, answer, reason }: Decision): [string, string][] {
  const choice = choices.find(({ value }) => value === answer);
  return choice
    ? [[title[0].toLowerCase() + title.slice(1), choice.label + (reason ? `; ${reason}` : '')]]
    : [];
}
