// The ways in which their paths sort a set's files, for labels and speakers alike.
import { MAIN_STREAM } from '../config.ts';
import type { Format } from '../files/format.ts';
import { type Grouping, groupingsOf, isUnknown, ruleName } from '../importers/path-rule.ts';
import type { Planner } from './planner.ts';

/** The formats in which each file is named after its utterance. */
export const NAMED_FILES: readonly Format[] = ['recording', 'htk', 'npy', 'table'];
/** Its names start with the speaker. */
export const SPEECH_COMMANDS = /(^|\/)[\da-f]{8}_nohash_\d+\.\w+$/;
const SHOWN = 5;

/** Other speech may be laid out and named in any way, so it counts only where there is nothing else. */
export function pathsOf({ leading }: Planner): string[] {
  const named = leading.filter(
    ({ row, format }) => row.stream === MAIN_STREAM && !row.label && NAMED_FILES.includes(format),
  );
  const all = named.flatMap(({ paths }) => paths);
  return all.every(isUnknown) ? all : all.filter((path) => !isUnknown(path));
}

export function waysToSort(planner: Planner): Grouping[] {
  return groupingsOf(pathsOf(planner));
}

export function labelOf({ rule, groups }: Omit<Grouping, 'signature'>, noun: string): string {
  const shown = groups.slice(0, SHOWN).join(', ') + (groups.length > SHOWN ? ', …' : '');
  return groups.length > 0 ? `${ruleName(rule)}: ${groups.length} ${noun} (${shown})` : ruleName(rule);
}

export function hasWords({ groups }: Grouping): boolean {
  return groups.some((group) => /\p{L}/u.test(group));
}
