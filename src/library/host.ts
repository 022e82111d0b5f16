import { UserError } from '../base/errors.ts';
import { type Choice, type Decision, OpenQuestions, withChange } from '../data/plan/plan.ts';
import { questionText } from '../data/plan/plan-text.ts';
import { type NodeHost, withNodeHost } from '../node/host.ts';
import { withSettingNames } from '../train/setting-names.ts';

/** A message from `work` says where in the project each setting is that it names, and how to answer each question. */
export function withHost<T>(threads: number | undefined, work: (host: NodeHost) => Promise<T>): Promise<T> {
  return withNodeHost(threads, work).catch((error: unknown) => {
    if (error instanceof OpenQuestions)
      error.message = error.questions.map((question) => questionText(question, codeFor)).join('\n');
    if (error instanceof UserError) error.message = withSettingNames(error.message, (path) => path);
    throw error;
  });
}

function codeFor({ value, change }: Choice, { id }: Decision): string {
  if (!change) return `answers: ${JSON.stringify({ [id]: value })}`;
  if (change.value === undefined) return `Remove ${change.path.join('.')}.`;
  return `frontEnd: ${JSON.stringify(withChange<{ frontEnd?: object }>({}, change).frontEnd)}`;
}
