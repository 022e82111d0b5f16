// Shared code speaks of settings as the page names them. Here they get their flags.
import { shellWord } from '../base/shell.ts';
import type { DataReport } from '../data/check/report.ts';
import { reportText } from '../data/check/report-text.ts';
import type { Drop } from '../data/drop/types.ts';
import { type Change, type Choice, type DataPlan, type Decision, OpenQuestions } from '../data/plan/plan.ts';
import { planText, questionText } from '../data/plan/plan-text.ts';
import { withSettingNames } from '../train/setting-names.ts';
import { log } from './status.ts';

/** By the path of their setting. Every other is reached with --set. */
const FLAGS: Readonly<Record<string, string>> = {
  'data.check.lengthTolerance': '--length-tolerance',
  'data.check.maxSkipped': '--max-skipped',
  'data.transitionIdsAs': '--phones',
  'frontEnd.audio': '--feature-config',
  'frontEnd.audio.sampleRate': '--sample-rate',
  'frontEnd.cmvn': '--cmvn, --norm-vars',
  'frontEnd.columns': '--column',
  'frontEnd.deltas': '--deltas',
  'frontEnd.framePeriod': '--frame-period',
  'frontEnd.gapLabel': '--gap-label',
  'frontEnd.htk': '--feature-config',
  'frontEnd.labelFrom': '--label-from',
  'frontEnd.labelRate': '--label-rate',
  'frontEnd.letterCase': '--letter-case',
  'frontEnd.text.case': '--text-case',
  'frontEnd.text.stripPunctuation': '--keep-punctuation',
  'frontEnd.text.stripTags': '--keep-tags',
  'frontEnd.text.unicode': '--unicode',
  'frontEnd.speakerFrom': '--speaker-from',
  'frontEnd.tableRows': '--table-rows',
  'frontEnd.tier': '--tier',
  'start.initialiseMissing': '--initialise-missing',
};
/** For the files of a role, which the page's messages call by these words. */
const FILE_FLAGS: Readonly<Record<string, string>> = {
  'class-counts': '--class-frame-counts',
  'class-names': '--class-names',
  cmvn: '--cmvn, --cv-cmvn',
  labels: '--labels, --cv-labels',
  lattices: '--lattices, --cv-lattices',
  'transition-model': '--transition-model',
};

function withFlags(message: string): string {
  const withRoles = message.replace(/“([a-z-]+)”/g, (whole, role: string) =>
    Object.hasOwn(FILE_FLAGS, role) ? `${whole} (${FILE_FLAGS[role]})` : whole,
  );
  return withSettingNames(withRoles, (path) => FLAGS[path] ?? `--set ${path}`);
}

export function logPlan(plan: DataPlan): void {
  const text = planText(plan);
  if (text) log(text);
}

/** The part of the plan that `--data` makes. */
export function logDrop({ files, questions }: Drop): void {
  logPlan({ files, decisions: questions, tables: [] });
}

export function logReport(report: DataReport): void {
  log(withFlags(reportText(report).trimEnd()));
}

export function errorText(error: Error): string {
  return withFlags(error instanceof OpenQuestions ? questionsText(error.questions) : error.message);
}

export function questionsText(questions: readonly Decision[]): string {
  return questions.map((question) => questionText(question, flagFor)).join('\n');
}

function flagFor({ value, change }: Choice, { id }: Decision): string {
  if (change) return flagOf(change);
  return id === 'config' ? `--feature-config ${shellWord(value)}` : `--answer ${shellWord(`${id}=${value}`)}`;
}

function flagOf({ path, value }: Change): string {
  const setting = path.join('.');
  if (value === undefined) return `Leave it out, or remove ${setting} from the project.`;
  if (path[1] === 'columns') return `--column ${shellWord(`${path[2]}=${value}`)}`;
  return FLAGS[setting]
    ? `${FLAGS[setting]} ${shellWord(String(value))}`
    : `--set ${shellWord(`${setting}=${value}`)}`;
}
