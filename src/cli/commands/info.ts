import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { formatBytes } from '../../base/units.ts';
import { type BundleHost, withBundles } from '../../data/files/bundle-host.ts';
import { detailsOf } from '../../data/describe/details.ts';
import { formatOf, FORMATS } from '../../data/files/format.ts';
import { recognise } from '../../data/drop/recognise.ts';
import type { Answers } from '../../data/drop/types.ts';
import { InputFiles } from '../../data/files/input-files.ts';
import { dropText, questionText } from '../drop-text.ts';
import { createNodeHost } from '../host.ts';
import { addAnswer } from '../source-options.ts';
import { pathsToRead } from '../specifiers.ts';

export function register(program: Command): void {
  program
    .command('info')
    .description('say what a file holds, or what "train --data" would make of a folder')
    .argument('<paths...>', 'files, Kaldi specifiers, folders, zip or tar.gz files, or -')
    .option('--answer <question=choice>', 'answer a question about a folder', addAnswer)
    .action(run);
}

async function run(specifiers: string[], { answer }: { answer?: Answers }): Promise<void> {
  const host = createNodeHost();
  const files = withBundles(host);
  try {
    const paths = specifiers.flatMap(pathsToRead);
    const listings = await Promise.all(paths.map((path) => files.list(path)));
    const hasFolder = listings.some((listed, i) => listed.some((member) => member !== paths[i]));
    if (hasFolder) print(await folderText(paths, files, answer));
    else for (const path of paths) print(await fileText(path, new InputFiles(files, [])));
  } finally {
    host.close();
  }
}

async function folderText(paths: string[], files: BundleHost, answers?: Answers): Promise<string> {
  const drop = await recognise(paths, files, { answers });
  return [dropText(drop, true), ...drop.questions.map(questionText)].join('\n');
}

async function fileText(path: string, inputs: InputFiles): Promise<string> {
  const file = await inputs.open(path);
  const format = formatOf(file);
  if (format === 'text' || format === 'binary' || format === 'empty') {
    throw new UserError(
      `${file.name} is ${FORMATS[format]}. Kaldi, HTK, TNet, WAV, CSV, .npy, .nerv and .safetensors files can be read.`,
    );
  }
  const facts = await detailsOf(file, format, inputs);
  const width = facts.reduce((longest, [name]) => Math.max(longest, name.length), 0);
  const lines = facts.map(([name, value]) => `  ${name.padEnd(width)}  ${value}`);
  return [`${file.name}: ${FORMATS[format]}, ${formatBytes(file.size)}`, ...lines].join('\n');
}

/** Names come from the files, and must not be able to steer the terminal. */
function print(text: string): void {
  console.log(text.replace(/[^\P{Cc}\n]/gu, '\ufffd'));
}
