import { UserError } from '../../base/errors.ts';
import type { InputFile } from '../importer.ts';

/** Files that are taken for tables by mistake, by how they start. */
const OTHER_FILES: readonly (readonly [RegExp, string])[] = [
  [/^(\0B|\s*)<TransitionModel>/, 'a Kaldi model'],
  [/^(\0B|\s*)<Nnet3?>/, 'a Kaldi network'],
  [/^(\0B|\s*)ContextDependency/, 'a Kaldi decision tree'],
  [/^\s*#!MLF!#/, 'an HTK master label file'],
  [/^\[\d{13}\]/, 'a NERV chunk file'],
  [/^RIFF/, 'a recording'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer to a file that was not fetched'],
];

export function refuseOtherObject(file: InputFile, wanted: string): void {
  const text = new TextDecoder().decode(file.head);
  const [, what] = OTHER_FILES.find(([start]) => start.test(text)) ?? [];
  if (what)
    throw new UserError(
      `${file.name} is ${what}, where ${wanted} should be. Give the right file for this role.`,
    );
}
