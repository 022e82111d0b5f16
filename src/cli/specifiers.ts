// Kaldi's read and write specifiers.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { commandRefusal } from '../formats/kaldi/script.ts';

/** These tune Kaldi's reading and writing, and change nothing here. */
const IDLE_FLAGS = ['b', 't', 'o', 'no', 's', 'ns', 'cs', 'ncs', 'p', 'np', 'bg', 'f', 'nf'];

export interface ArchiveTarget {
  readonly path: string;
  readonly text: boolean;
  /** Where to write a script that indexes the archive. */
  readonly script?: string;
}

/** The files that a read specifier or a bare path names. What they hold is told from their content. */
export function pathsToRead(specifier: string): string[] {
  const { rest } = split(specifier);
  if (rest.endsWith('|')) throw commandRefusal(rest);
  if (rest === '/dev/stdin') return ['-'];
  // The data layer takes `dir/*.wav` as one group of files.
  if (/^\*\.[a-z]\w*$/i.test(basename(rest))) return [rest];
  return basename(rest).includes('*') && !existsSync(rest) ? expandStars(rest) : [rest];
}

/** Whether the text starts with `ark:`, `scp:` or the like. */
export function isSpecifier(text: string): boolean {
  return split(text).flags.length > 0;
}

/** A bare path is a binary archive. */
export function archiveToWrite(specifier: string): ArchiveTarget {
  const { flags, rest } = split(specifier);
  if (rest.startsWith('|')) {
    throw new UserError(
      `"${rest}" is a command, and commands are never run. Write to "ark:-" and pipe that into it.`,
    );
  }
  const text = flags.includes('t');
  if (!flags.includes('scp')) return { path: rest === '/dev/stdout' ? '-' : rest, text };
  const [, path, script] = /^([^,]+),(.+)$/.exec(rest) ?? [];
  if (!flags.includes('ark') || !script || path === '-' || path === script) {
    throw new UserError(
      `Cannot write to "${specifier}". To write an archive and its list, give ark,scp:FILE.ark,FILE.scp.`,
    );
  }
  return { path, text, script };
}

function split(specifier: string): { flags: string[]; rest: string } {
  const [, prefix = '', after] = /^([a-z, ]+):(.*)$/s.exec(specifier) ?? [];
  const flags = prefix.split(',').map((flag) => flag.trim());
  const isTable = (flag: string): boolean => flag === 'ark' || flag === 'scp';
  if (!flags.some(isTable)) return { flags: [], rest: specifier };
  const unknown = flags.find((flag) => !isTable(flag) && !IDLE_FLAGS.includes(flag));
  if (unknown !== undefined)
    throw new UserError(`"${specifier}" has the unknown flag "${unknown}". Remove it.`);
  if (!after.trim()) throw new UserError(`"${specifier}" names no file. Add a path, or "-" for a pipe.`);
  return { flags, rest: after.trim() };
}

/** `ali.*.gz` stands for the files of all jobs, which a shell does not expand after `ark:`. */
function expandStars(pattern: string): string[] {
  const parts = basename(pattern)
    .split('*')
    .map((part) => part.replace(/\W/g, '\\$&'));
  const matcher = new RegExp(`^${parts.join('.*')}$`);
  const folder = dirname(pattern);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => matcher.test(name)) : [];
  if (names.length === 0) throw new UserError(`No file matches ${pattern}. Check the path.`);
  return names.sort(new Intl.Collator('en', { numeric: true }).compare).map((name) => join(folder, name));
}
