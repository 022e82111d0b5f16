import { UserError } from '../../base/errors.ts';
import { decodeText } from '../../formats/text.ts';
import { type Format, formatOf, FORMATS } from '../files/format.ts';
import { endingOf } from '../files/paths.ts';
import type { InputFile } from '../importer.ts';

/** Files that are taken for tables by mistake, and that no format of ours covers, by how they start. */
const OTHER_FILES: readonly (readonly [RegExp, string])[] = [
  [/^(\0B|\s*)ContextDependency/, 'a Kaldi decision tree'],

  [/^version https:\/\/git-lfs/, 'a Git LFS pointer to a file that was not fetched'],
];

/** What a Kaldi table can look like from its first bytes, if it is damaged too. */
const TABLE_FORMATS: readonly Format[] = [
  'archive',
  'script',
  'pairs',
  'object',
  'table',
  'empty',
  'text',
  'binary',
];

export function refuseOtherObject(file: InputFile, wanted: string): void {
  const text = decodeText(file.head);
  const format = formatOf(file);
  if (format === 'bundle' && endingOf(file.name) === '.npz') {
    throw new UserError(
      `${file.name} holds several arrays, and nothing says which are the ${wanted}. Save one array in each file.`,
    );
  }
  const known = TABLE_FORMATS.includes(format) ? undefined : FORMATS[format];
  const what = OTHER_FILES.find(([start]) => start.test(text))?.[1] ?? known;
  if (!what) return;
  const remedy =
    format === 'other-audio' ? 'Convert it to FLAC or WAV.' : 'Give the right file for this role.';
  throw new UserError(`${file.name} is ${what}, where ${wanted} should be. ${remedy}`);
}
