// Labels that are read from a file's path.
import { partsOf, stemOf } from '../files/paths.ts';

const MAX_PARTS = 12;
const SHOWN_LABELS = 5;

export interface RuleChoice {
  readonly value: string;
  readonly label: string;
}

/** `rule` is `folder`, `name`, or `name:N` for a part of the name, counted from 1 or back from −1. */
export function labelByRule(path: string, rule: string): string | undefined {
  if (rule === 'folder') return partsOf(path).at(-2);
  if (rule === 'name') return stemOf(path);
  const part = Number(rule.slice('name:'.length));
  return nameParts(path).at(part > 0 ? part - 1 : part);
}

function nameParts(path: string): string[] {
  return stemOf(path)
    .split(/[\s_.-]+/)
    .filter(Boolean);
}

/** The rules that sort the files into two or more classes of two files on average, each way of sorting once. */
export function likelyRules(paths: readonly string[]): RuleChoice[] {
  const counts = new Set(paths.map((path) => nameParts(path).length));
  const parts = Array.from({ length: Math.min(MAX_PARTS, ...counts) }, (_, i) => i + 1);
  const rules = [
    'folder',
    ...parts.map((n) => `name:${n}`),
    ...(counts.size > 1 ? parts.map((n) => `name:-${n}`) : []),
  ];
  const sortings = new Set<string>();
  return rules.flatMap((rule) => {
    const labels = paths.map((path) => labelByRule(path, rule));
    const numbers = new Map([...new Set(labels)].map((label, number) => [label, number]));
    const sorting = labels.map((label) => numbers.get(label)).join();
    if (
      numbers.has(undefined) ||
      numbers.size < 2 ||
      2 * numbers.size > paths.length ||
      sortings.has(sorting)
    )
      return [];
    sortings.add(sorting);
    const shown =
      [...numbers.keys()].slice(0, SHOWN_LABELS).join(', ') + (numbers.size > SHOWN_LABELS ? ', …' : '');
    return { value: rule, label: `${ruleName(rule)}: ${numbers.size} classes (${shown})` };
  });
}

function ruleName(rule: string): string {
  if (rule === 'folder') return 'the folder';
  const part = Number(rule.slice('name:'.length));
  return `part ${Math.abs(part)} ${part < 0 ? 'from the end ' : ''}of the file name`;
}
