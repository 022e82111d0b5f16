// How commands name a model.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { isModelFormat } from '../exchange/model-files.ts';
import { contributes, type ImportedModel, importModel } from '../exchange/models.ts';
import { type GraphChoice, UnconfirmedGraph } from '../exchange/recipe/model.ts';
import { MAX_CONTEXT } from '../network/layers/features.ts';
import { modelPaths, RUN_FILES } from '../node/run-files.ts';
import { withSlashes } from '../node/specifiers.ts';
import { formatAt } from './format-at.ts';
import { collect, refuseIdle, wholeNumber } from './options.ts';
import { log, showTask } from './status.ts';

export const MODEL_HELP =
  "a run's folder, or a .nerv, .safetensors, TNet, nnet1 or nnet2 file, or a NERV recipe";

export interface ModelOptions extends GraphChoice {
  readonly params?: string[];
  readonly featureTransform?: string;
  readonly classFrameCounts?: string;
}

export function addModelOptions(command: Command): Command {
  return command
    .option(
      '--feature-transform <file>',
      "the transform before a TNet or Kaldi network, or a model's transform.nerv",
    )
    .option(
      '--params <file>',
      "another .nerv file of the model, or one that replaces a recipe's parameters",
      collect,
    )
    .option('--accept-graph', "open NERV's own .nerv files with the graph that is proposed for them")
    .option('--context <frames>', 'the frames on each side in that graph', wholeNumber(0, MAX_CONTEXT));
}

export function addPriorOption(command: Command): Command {
  return command.option(
    '--class-frame-counts <file>',
    "priors, as analyze-counts writes them, in place of the model's own",
  );
}

/** Whether a path is a run's folder or a model's file, and so no recipe. */
export async function isModel(path: string, host: FileHost): Promise<boolean> {
  const format = await formatAt(path, host);
  return format ? isModelFormat(format) : existsSync(join(path, RUN_FILES.weights));
}

export async function openModel(path: string, options: ModelOptions, host: FileHost): Promise<ImportedModel> {
  const imported = await openWithGraph(path, options, host);
  const { featureTransform, params = [] } = options;
  for (const [flag, file] of [
    ['--feature-transform', featureTransform],
    ...params.map((file) => ['--params', file]),
  ]) {
    const isIdle = file && !(await contributes(withSlashes(file), imported.model, host));
    refuseIdle(`${flag} ${file}`, isIdle, `on ${path}, which names none of that file's parameters`);
  }
  return imported;
}

async function openWithGraph(path: string, options: ModelOptions, host: FileHost): Promise<ImportedModel> {
  const open = (acceptGraph: boolean): Promise<ImportedModel> =>
    importModel(modelPaths(path, options), host, {
      acceptGraph,
      context: options.context,
      classCounts: options.classFrameCounts || undefined,
      onProgress: (fraction) => showTask({ task: `Reading ${path}`, fraction }),
    });
  try {
    const imported = await open(false);
    refuseIdle('--accept-graph', options.acceptGraph, `on ${path}, which has a graph of its own`);
    if (options.context === undefined) return imported;
    throw new UserError(`${path} says how its frames are spliced. Leave out --context.`);
  } catch (error) {
    if (!(error instanceof UnconfirmedGraph)) throw error;
    if (!options.acceptGraph) {
      throw new UserError(
        `${error.message}\nAdd --accept-graph to use it. --context takes ${error.proposal.contexts.join(', ')}, and ` +
          '--params adds a file. Or name the recipe, and give these files with --params.',
      );
    }
    // The graph is shown even when it was accepted unseen.
    log(error.message);
    return open(true);
  }
}
