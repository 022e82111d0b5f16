// A .txt or .lab file for each recording, with what is said in it. Only the recording's name tells it from other text.
import { groupsOf } from '../../base/lists.ts';
import { namesAudio } from '../../formats/endings.ts';
import { decodeText } from '../../formats/text.ts';
import { areRuns } from '../../formats/transcripts/entry.ts';
import type { InputFile } from '../importer.ts';
import { type Format, formatOf } from './format.ts';
import { endingOf, folderOf, stemOf } from './paths.ts';

const NOT_PROSE: readonly Format[] = [
  'track',
  'textgrid',
  'mlf',
  'ctm',
  'segments',
  'manifest',
  'object',
  'binary',
];

export function mayBeSidecar(path: string): boolean {
  return ['.txt', '.lab'].includes(endingOf(path));
}

export function recordingStems(paths: Iterable<string>): Set<string> {
  return new Set([...paths].filter(namesAudio).map(stemOf));
}

/** By ending: the text files of each folder in which most are named after a recording, by default one among `paths`. */
export function namedAfterRecordings(paths: readonly string[], known?: ReadonlySet<string>): string[][] {
  const texts = paths.filter(mayBeSidecar);
  const stems = known ?? recordingStems(texts.length > 0 ? paths : []);
  const named = groupsOf(texts, (path) => folderOf(path) + endingOf(path)).filter(
    (group) => 2 * group.filter((path) => stems.has(stemOf(path))).length > group.length,
  );
  return groupsOf(named.flat(), endingOf);
}

/** Whether it is words, and not times, a label for each frame or a list by key. */
export function isProse(file: InputFile): boolean {
  const format = formatOf(file);
  const lines = decodeText(file.head)
    .trim()
    .split(/\s*[\r\n]\s*/);
  if (NOT_PROSE.includes(format) || (lines.length === 1 && lines[0].length > 80 && areRuns(lines)))
    return false;
  return (
    lines.length === 1 ||
    (format !== 'table' && format !== 'names' && !lines.every((line) => /^\S*\d/.test(line)))
  );
}
