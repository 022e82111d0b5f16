import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { MatchedSet } from '../../data/check/match.ts';
import { findingText } from '../../data/check/report-text.ts';
import { ClassTable } from '../../data/class-table.ts';
import { MAX_KEEP_PROPORTION, type Selection, dataSchema } from '../../data/config.ts';
import { buildIndex } from '../../data/index/build-index.ts';
import { makeExamples } from '../../data/weighted-examples.ts';
import { writeExample } from '../../formats/kaldi/examples.ts';
import { withFiles } from '../../node/unchecked-data.ts';
import { writeArchive } from '../feature-output.ts';
import { addSwitch, exitAsKaldi, MAX_INT } from '../kaldi-flags.ts';
import { realNumber, refuseIdle, wholeNumber } from '../options.ts';
import { log } from '../status.ts';

const MAX_CONTEXT = 1000;

interface EgsOptions extends Selection {
  readonly leftContext: number;
  readonly rightContext: number;
  readonly constFeatDim: number;
  readonly srand: number;
}

export function register(program: Command): void {
  const command = program
    .command('get-weighted-egs')
    .description('write an nnet2 example for each selected frame, as nnet-get-weighted-egs means to')
    .argument('<features>')
    .argument('<posteriors>', 'pdf posteriors, or an alignment of pdfs')
    .argument('<weights>', 'a vector of frame weights for each utterance')
    .argument('<examples>', 'where to write, such as ark:egs.ark')
    .option('--left-context <frames>', 'frames before each labelled one', wholeNumber(0, MAX_CONTEXT), 0)
    .option('--right-context <frames>', 'frames after it', wholeNumber(0, MAX_CONTEXT), 0)
    .option(
      '--const-feat-dim <columns>',
      'last columns to take from the centre frame only',
      wholeNumber(0, MAX_INT),
      0,
    )
    .option(
      '--keep-proportion <p>',
      'copies of each frame, on average',
      realNumber(0, MAX_KEEP_PROPORTION),
      1,
    )
    .option('--srand <seed>', 'seed for --keep-proportion', wholeNumber(0, MAX_INT), 0)
    .option('--weight-threshold <w>', 'the least weight that is kept', realNumber(-Infinity, Infinity), 0);
  addSwitch(command, 'use-frame-selection', 'leave out frames under the threshold', true);
  addSwitch(command, 'use-frame-weights', 'multiply the labels’ weights by the frame’s', false);
  command.action((features: string, labels: string, weights: string, output: string, options: EgsOptions) =>
    exitAsKaldi(() => {
      const isGiven = (name: keyof EgsOptions): boolean => command.getOptionValueSource(name) === 'cli';
      refuseIdle(
        '--srand',
        isGiven('srand') && Number.isInteger(options.keepProportion),
        'when --keep-proportion is whole',
      );
      refuseIdle(
        '--weight-threshold',
        isGiven('weightThreshold') && !options.useFrameSelection,
        'with --use-frame-selection=false',
      );
      return run([features, labels, weights], output, options);
    }),
  );
}

async function run(
  [features, labels, weights]: string[],
  output: string,
  options: EgsOptions,
): Promise<boolean> {
  const data = { ...dataSchema.parse({ check: { lengthTolerance: 0 } }), selection: options };
  return withFiles({ feats: [features], labels: [labels], weights: [weights] }, data, async (files) => {
    const set = await MatchedSet.of(await buildIndex(files, new ClassTable({})), files);
    const errors = reportErrors(set);
    const done = set.usable().length;
    const context = { left: options.leftContext, right: options.rightContext };
    const { written, skipped } = await writeArchive(output, (archive) =>
      makeExamples(
        set,
        { context, constantColumns: options.constFeatDim, seed: options.srand },
        (key, example) => archive.write(key, (out) => writeExample(out, example)),
      ),
    );
    log(
      `Finished generating examples, successfully processed ${done} feature files, wrote ${written} examples, ` +
        `skipped ${skipped} examples, ${errors} files had errors.`,
    );
    return done > 0;
  });
}

/** Prints why utterances are left out, and counts them. As in Kaldi, missing weights are fatal. */
function reportErrors(set: MatchedSet): number {
  const { index } = set;
  if (index.classes.finish().names)
    throw new UserError('The labels are names, but examples hold pdf numbers. Give numbers.');
  for (const finding of index.findings.list().filter(({ severity }) => severity !== 'note')) {
    const text = findingText(
      finding.kind.endsWith('length')
        ? { ...finding, remedy: 'Make all three from the same segments.' }
        : finding,
    );
    if (finding.kind === 'no-weights')
      throw new UserError(`No weights for utterance ${finding.cases[0].key}. ${finding.remedy}`);
    log(text);
  }
  return index.keys.size + index.repeats - set.usable().length;
}
