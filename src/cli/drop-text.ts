// What --data and info print about a folder.
import type { Drop, Question } from '../data/drop/types.ts';
import { DOUBT_FLAGS } from '../data/importers/settle.ts';

/** The questions that have a flag of their own. */
const FLAGS = new Map(Object.entries({ ...DOUBT_FLAGS, config: '--feature-config' }));

/** A line for each row in use, and for the others either their reasons or their number. */
export function dropText({ files }: Drop, withReasons: boolean): string {
  const used = files.filter(({ role }) => role !== 'ignored');
  const aside = files.filter(({ role }) => role === 'ignored');
  const width = Math.max(0, ...used.map(({ role, set }) => role.length + set.length + 1));
  const lines = used.map(
    ({ role, set, path, description }) => `${`${set} ${role}`.padEnd(width)}  ${path}: ${description}`,
  );
  if (aside.length > 0)
    lines.push(
      withReasons
        ? 'Set aside:'
        : `Set aside: ${aside.length} more. "nerv-studio info" on the same paths says why.`,
    );
  if (withReasons)
    for (const { path, description, reason } of aside) lines.push(`  ${path}: ${description}. ${reason}`);
  return lines.join('\n');
}

export function questionText({ id, text, choices, answer }: Question): string {
  const flagFor = (value: string): string =>
    FLAGS.has(id) ? `${FLAGS.get(id)} ${quoted(value)}` : `--answer ${quoted(`${id}=${value}`)}`;
  const lineFor = ({ value, label }: Question['choices'][number]): string =>
    `  ${flagFor(value)}${label === value ? '' : `  for ${label}`}${value === answer ? ' (in force)' : ''}`;
  return [text, ...choices.map(lineFor)].join('\n');
}

/** So that a path can be pasted into a shell, whatever it has in it. */
function quoted(word: string): string {
  return /^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
