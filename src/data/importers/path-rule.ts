// Labels and speakers that are read from a file's path.
import { range } from '../../base/lists.ts';
import type { FrontEnd } from '../config.ts';
import { partsOf, stemOf } from '../files/paths.ts';
import { NO_SPEAKERS } from './options.ts';

const MAX_PARTS = 12;
const MAX_FOLDERS = 4;

/** How a rule sorts some files. */
export interface Grouping {
  readonly rule: string;
  /** In the order in which they first come. */
  readonly groups: readonly string[];
  /** Equal for rules that sort the files alike. */
  readonly signature: string;
}

/**
 * `rule` is `folder`; `folder:N` for the Nth above the file; `name`; or `name:N` for a part of the name,
 * counted from 1 or back from −1.
 */
export function partByRule(path: string, rule: string): string | undefined {
  const [kind, number] = rule.split(':');
  if (kind === 'folder') return partsOf(path).at(-1 - Number(number ?? 1));
  if (number === undefined) return stemOf(path);
  return nameParts(path).at(Number(number) > 0 ? Number(number) - 1 : Number(number));
}

export function speakerByRule(path: string, { speakerFrom = NO_SPEAKERS }: FrontEnd): string | undefined {
  return speakerFrom === NO_SPEAKERS ? undefined : partByRule(path, speakerFrom);
}

export function ruleName(rule: string): string {
  const [kind, number] = rule.split(':');
  if (kind === 'folder') return number ? `the folder ${number} above the file` : 'the folder';
  if (number === undefined) return 'the file name';
  return `part ${Math.abs(+number)} ${+number < 0 ? 'from the end ' : ''}of the file name`;
}

function nameParts(path: string): string[] {
  return stemOf(path)
    .split(/[\s_.-]+/)
    .filter(Boolean);
}

export function groupingOf(paths: readonly string[], rule: string): Grouping | undefined {
  const parts = paths.map((path) => partByRule(path, rule));
  const numbers = new Map([...new Set(parts)].map((part, number) => [part, number]));
  if (numbers.has(undefined)) return undefined;
  const signature = parts.map((part) => numbers.get(part)).join();
  return { rule, groups: [...numbers.keys()] as string[], signature };
}

/** The rules that sort the files into two or more groups of two files on average, each way of sorting once. */
export function groupingsOf(paths: readonly string[]): Grouping[] {
  const counts = new Set(paths.map((path) => nameParts(path).length));
  const parts = range(Math.min(MAX_PARTS, ...counts), 1);
  const rules = [
    'folder',
    ...range(MAX_FOLDERS - 1, 2).map((n) => `folder:${n}`),
    ...parts.map((n) => `name:${n}`),
    ...(counts.size > 1 ? parts.map((n) => `name:-${n}`) : []),
  ];
  const found = new Map<string, Grouping>();
  for (const rule of rules) {
    const grouping = groupingOf(paths, rule);
    const size = grouping?.groups.length ?? 0;
    if (size > 1 && 2 * size <= paths.length && !found.has(grouping!.signature))
      found.set(grouping!.signature, grouping!);
  }
  return [...found.values()];
}
