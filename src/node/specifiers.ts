// Kaldi's read and write specifiers.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { UserError } from '../base/errors.ts';
import { endingOf } from '../data/files/paths.ts';
import { commandRefusal } from '../formats/kaldi/script.ts';

/** The flags that Kaldi takes beside `ark` and `scp`. All but a writer's `t` only tune Kaldi's own work. */
const FLAGS = {
  read: ['b', 't', 'o', 'no', 's', 'ns', 'cs', 'ncs', 'p', 'np', 'bg'],
  write: ['b', 't', 'f', 'nf', 'p'],
};
/** Any other ending promises some other format. */
const ARCHIVE_ENDINGS = ['', '.ark', '.egs', '.degs', '.feats', '.bin'];

export interface ArchiveTarget {
  readonly path: string;
  readonly text: boolean;
  /** Where to write a script that indexes the archive. */
  readonly script?: string;
}

/** Beyond the command line, paths use `/`, which Windows takes too. Elsewhere a backslash is part of a name. */
export function withSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}

/** The files that a read specifier or a bare path names. What they hold is told from their content. */
export function pathsToRead(specifier: string): string[] {
  const { flags, rest: given } = split(specifier, 'read');
  if (given.endsWith('|')) throw commandRefusal(given);
  if (flags.includes('ark') && flags.includes('scp'))
    throw new UserError(`Cannot read "${specifier}". Give ark:FILE or scp:FILE, and not both.`);
  const rest = withSlashes(given);
  if (rest === '/dev/stdin') return ['-'];
  // The data layer takes `dir/*.wav` as one group of files.
  if (/^\*\.[a-z]\w*$/i.test(basename(rest))) return [rest];
  return basename(rest).includes('*') && !existsSync(rest) ? expandStars(rest) : [rest];
}

/** What stands before the colon of a specifier, known or not. A Windows drive is no prefix. */
export function prefixOf(text: string): string | undefined {
  return sep === '\\' && /^[a-z]:/i.test(text) ? undefined : /^([a-z][a-z, ]*):/i.exec(text)?.[1];
}

/** A bare path is a binary archive. `otherForms` are those that the command can write besides. */
export function archiveToWrite(specifier: string, otherForms?: string): ArchiveTarget {
  const { flags, rest } = split(specifier, 'write');
  if (rest.startsWith('|')) {
    throw new UserError(
      `"${rest}" is a command, and commands are never run. Write to "ark:-" and pipe that into it.`,
    );
  }
  if (flags.length === 0) {
    const [prefix, ending] = [prefixOf(rest), endingOf(rest.replace(/\.gz$/i, ''))];
    if (prefix || !ARCHIVE_ENDINGS.includes(ending)) {
      const forms = [
        'ark:FILE for a Kaldi archive of any name',
        'ark,t:FILE for one in text',
        otherForms ?? [],
      ];
      const format = prefix ? `${prefix}:` : ending + (endingOf(rest) === '.gz' ? '.gz' : '');
      throw new UserError(
        `Cannot write "${specifier}": ${format} is no format that this command writes. Give ${forms.flat().join('; or ')}.`,
      );
    }
  }
  const text = flags.includes('t');
  if (text && flags.includes('b'))
    throw new UserError(`"${specifier}" asks for both text and binary. Remove t or b.`);
  if (!flags.includes('scp')) return { path: rest, text };
  const [, path, script] = /^([^,]+),(.+)$/.exec(rest) ?? [];
  const isInOrder = flags.includes('ark') && flags.indexOf('ark') < flags.indexOf('scp');
  if (!isInOrder || !script || path === '-' || path === '/dev/stdout') {
    throw new UserError(
      `Cannot write to "${specifier}". To write an archive and its list, give ark,scp:FILE.ark,FILE.scp.`,
    );
  }
  if ([path, script].some((file) => endingOf(file) === '.gz'))
    throw new UserError(
      `Cannot write to "${specifier}". A list points into an archive by offsets, so neither is gzipped.`,
    );
  return { path, text, script };
}

function split(specifier: string, purpose: keyof typeof FLAGS): { flags: string[]; rest: string } {
  const prefix = prefixOf(specifier) ?? '';
  const after = specifier.slice(prefix.length + 1);
  const flags = prefix.split(',').map((flag) => flag.trim());
  const isTable = (flag: string): boolean => flag === 'ark' || flag === 'scp';
  if (!flags.some(isTable)) return { flags: [], rest: specifier };
  const unknown = flags.find((flag) => !isTable(flag) && !FLAGS[purpose].includes(flag));
  if (unknown !== undefined)
    throw new UserError(
      `"${specifier}" has the unknown flag "${unknown}". Kaldi's flags to ${purpose} are ${FLAGS[purpose].join(' ')}.`,
    );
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
  return names
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((name) => withSlashes(join(folder, name)));
}
