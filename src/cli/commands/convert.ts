import type { Command } from 'commander';
import { UserError } from '../../base/errors.ts';
import { endingOf } from '../../data/files/paths.ts';
import { EXPORT_FORMATS, type ExportFormat, formatFor } from '../../exchange/export.ts';
import type { Model } from '../../inference/model.ts';
import { cutAt } from '../../inference/output.ts';
import type { DataOptions } from '../../node/data-options.ts';
import { type NodeHost, withNodeHost } from '../../node/host.ts';
import { dataFor } from '../../node/model-data.ts';
import { writeOutput } from '../../node/output.ts';
import { prefixOf } from '../../node/specifiers.ts';
import { addFrontEndOptions } from '../data-options.ts';
import {
  addModelOptions,
  addPriorOption,
  MODEL_HELP,
  type ModelOptions,
  openModel,
} from '../model-options.ts';
import { refuseIdle } from '../options.ts';
import { writeRecipe } from '../recipe-output.ts';
import { log, showTask } from '../status.ts';

interface Options extends ModelOptions, Omit<DataOptions, 'cmvn'> {
  readonly cmvn?: boolean;
  readonly cutAt?: string;
}

const ENDINGS = [...EXPORT_FORMATS.map(({ ending }) => ending), '.lua'].join(' ');

export function register(program: Command): void {
  const command = program
    .command('convert')
    .description('write a model in another format')
    .argument('<model>', MODEL_HELP)
    .argument('<out>', `a file whose ending gives the format: ${ENDINGS}`)
    .option('--cut-at <layer>', 'keep only what computes this layer’s output; an unknown name lists them all')
    .option('--cmvn', 'record that a TNet or Kaldi network takes its features after CMVN');
  addFrontEndOptions(addPriorOption(addModelOptions(command))).action(
    (path: string, out: string, options: Options) =>
      withNodeHost(1, (host) => convert(path, out, options, host)),
  );
}

async function convert(path: string, out: string, options: Options, host: NodeHost): Promise<void> {
  const format = endingOf(out) === '.lua' ? undefined : formatFor(out, ENDINGS);
  if (prefixOf(out))
    throw new UserError(
      `Cannot write "${out}": a model goes to a plain file. End its name in one of ${ENDINGS}`,
    );
  refuseUnrecorded(format, options);
  const imported = await openModel(path, options, host);
  const { frontEnd } = await dataFor(imported, { ...options, cmvn: options.cmvn ? [] : undefined }, host);
  const whole = { ...imported.model, frontEnd };
  const model = options.cutAt === undefined ? whole : cutAt(whole, options.cutAt);
  const notes = format ? await write(out, format, model) : await writeRecipe(out, model);
  for (const what of imported.untrainable) log(`${what} acts only in training, and is left out.`);
  for (const note of notes) log(note);
}

/** A recipe, which has no `format`, records the front end and has no priors. */
function refuseUnrecorded(format: ExportFormat | undefined, options: Options): void {
  const { cmvn, normVars, deltas, featureConfig, sampleRate, column, classFrameCounts } = options;
  const reason = `here: ${format?.ending ?? '.lua'} files do not record it`;
  const frontEnd = {
    '--cmvn': cmvn,
    '--norm-vars': normVars,
    '--deltas': deltas,
    '--feature-config': featureConfig,
    '--sample-rate': sampleRate,
    '--column': column,
  };
  for (const [flag, value] of Object.entries(frontEnd))
    refuseIdle(flag, value !== undefined && format?.lacks?.includes('front end'), reason);
  refuseIdle(
    '--class-frame-counts',
    classFrameCounts && (!format || format.lacks?.includes('priors')),
    reason,
  );
  refuseIdle('--class-frame-counts', classFrameCounts && options.cutAt, 'here: a cut model has no priors');
}

/** Gives the format's notes. */
async function write(out: string, format: ExportFormat, model: Model): Promise<readonly string[]> {
  await writeOutput(out, (sink) =>
    format.write(sink, model, (fraction) => showTask({ task: `Writing ${out}`, fraction })),
  );
  log(`Wrote ${out} (${format.name}).`);
  return format.notes?.(model) ?? [];
}
