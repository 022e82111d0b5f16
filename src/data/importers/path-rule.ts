// Labels and speakers that are read from a file's path.
import { range } from '../../base/lists.ts';
import { UNKNOWN } from '../class-names.ts';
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
function partByRule(path: string, rule: string): string | undefined {
  const [split, place] = readingOf(rule);
  return split(path).at(place);
}

/** How a rule splits a path, and which of the parts it takes. */
function readingOf(rule: string): [split: (path: string) => string[], place: number] {
  const [kind, number] = rule.split(':');
  if (kind === 'folder') return [partsOf, -1 - Number(number ?? 1)];
  if (number === undefined) return [(path) => [stemOf(path)], 0];
  return [nameParts, Number(number) > 0 ? Number(number) - 1 : Number(number)];
}

/** Whatever lies in a folder of other speech is that, however it is named and however deep it lies. */
export function isUnknown(path: string): boolean {
  return `/${path}`.includes(`/${UNKNOWN}/`);
}

export function labelByRule(path: string, rule: string): string | undefined {
  return isUnknown(path) ? UNKNOWN : partByRule(path, rule);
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

export function nameParts(path: string): string[] {
  return stemOf(path)
    .split(/[\s_.-]+/)
    .filter(Boolean);
}

export function groupingOf(paths: readonly string[], rule: string): Grouping | undefined {
  return groupingBy(rule, paths.map(readingOf(rule)[0]));
}

/** Nothing if a path lacks the part, or there are more than `most` groups. */
function groupingBy(rule: string, split: readonly string[][], most = Infinity): Grouping | undefined {
  const [, place] = readingOf(rule);
  const numbers = new Map<string, number>();
  const groupOf = new Int32Array(split.length);
  for (const [i, parts] of split.entries()) {
    const part = parts.at(place);
    if (part === undefined) return undefined;
    if (!numbers.has(part) && numbers.set(part, numbers.size).size > most) return undefined;
    groupOf[i] = numbers.get(part)!;
  }
  return { rule, groups: [...numbers.keys()], signature: groupOf.join() };
}

/** The rules that sort the files into two or more groups of two files on average, each way of sorting once. */
export function groupingsOf(paths: readonly string[]): Grouping[] {
  const [folders, names] = [paths.map(partsOf), paths.map(nameParts)];
  const counts = new Set(names.map(({ length }) => length));
  const parts = range(Math.min(MAX_PARTS, ...counts), 1);
  const rules = [
    'folder',
    ...range(MAX_FOLDERS - 1, 2).map((n) => `folder:${n}`),
    ...parts.map((n) => `name:${n}`),
    ...(counts.size > 1 ? parts.map((n) => `name:-${n}`) : []),
  ];
  const found = new Map<string, Grouping>();
  for (const rule of rules) {
    const grouping = groupingBy(rule, rule.startsWith('folder') ? folders : names, paths.length / 2);
    if (grouping && grouping.groups.length > 1 && !found.has(grouping.signature))
      found.set(grouping.signature, grouping);
  }
  return [...found.values()];
}
