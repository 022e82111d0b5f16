import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { formatBytes } from '../../base/units.ts';
import { dataSchema, frontEndSchema, setsOf } from '../../data/config.ts';
import { detailsOf } from '../../data/describe/details.ts';
import { dataFilesOf } from '../../data/drop/recognise.ts';
import type { Drop } from '../../data/drop/types.ts';
import { type BundleHost, withBundles } from '../../data/files/bundle-host.ts';
import { formatOf, FORMATS } from '../../data/files/format.ts';
import { InputFiles } from '../../data/files/input-files.ts';
import { isOpen, OpenQuestions } from '../../data/plan/plan.ts';
import { planText } from '../../data/plan/plan-text.ts';
import { settle } from '../../data/plan/settle.ts';
import { readSourceOptions, type SourceOptions } from '../../node/data-options.ts';
import { withNodeHost } from '../../node/host.ts';
import { pathsToRead } from '../../node/specifiers.ts';
import { addAnswerOption, addLabelOptions, addReadingOptions } from '../data-options.ts';
import { errorText, questionsText } from '../messages.ts';
import { print } from '../status.ts';

export function register(program: Command): void {
  const command = program
    .command('info')
    .description('say what a file holds, or what "train --data" would make of a folder')
    .argument('<paths...>', 'files, Kaldi specifiers, folders, zip or tar.gz files, or -');
  addReadingOptions(addLabelOptions(addAnswerOption(command))).action(
    (specifiers: string[], options: SourceOptions) =>
      withNodeHost(1, (host) => run(specifiers, options, withBundles(host))),
  );
}

async function run(specifiers: string[], options: SourceOptions, files: BundleHost): Promise<void> {
  const paths = specifiers.flatMap(pathsToRead);
  const listings = await Promise.all(paths.map((path) => files.list(path)));
  const hasFolder = listings.some((listed, i) => listed.some((member) => member !== paths[i]));
  if (hasFolder || Object.keys(options).length > 0) await printPlan({ ...options, data: paths }, files);
  else for (const path of paths) print(await fileText(path, new InputFiles(files, [])));
}

/** What `train --data` would print before it reads the files through. A question is no fault here. */
async function printPlan(options: SourceOptions, files: BundleHost): Promise<void> {
  try {
    const onDrop = (drop: Drop): void =>
      print(planText({ files: drop.files, decisions: drop.questions, tables: [] }));
    const { drop, frontEnd } = await readSourceOptions(options, frontEndSchema.parse({}), files, { onDrop });
    const data = dataSchema.parse({ files: dataFilesOf(drop!) });
    const { plan } = await settle(
      { data, frontEnd, sets: setsOf(data), labelled: true },
      new InputFiles(files, data.files),
    );
    print(planText({ ...plan, files: [] }));
    print(questionsText(plan.decisions.filter(isOpen)));
  } catch (error) {
    if (!(error instanceof OpenQuestions)) throw error;
    print(errorText(error));
  }
}

async function fileText(path: string, inputs: InputFiles): Promise<string> {
  const file = await inputs.open(path);
  const format = formatOf(file);
  if (format === 'text' || format === 'binary' || format === 'empty') {
    throw new UserError(
      `${file.name} is ${FORMATS[format]}. Kaldi, HTK, TNet, audio, CSV, .npy, .nerv and .safetensors files can be read.`,
    );
  }
  const facts = await detailsOf(file, format, inputs);
  const width = facts.reduce((longest, [name]) => Math.max(longest, name.length), 0);
  const lines = facts.map(([name, value]) => `  ${name.padEnd(width)}  ${value}`);
  return [`${file.name}: ${FORMATS[format]}, ${formatBytes(file.size)}`, ...lines].join('\n');
}
