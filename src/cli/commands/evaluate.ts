import type { Command } from 'commander';
import { chooseBackend } from '../../backends/choose.ts';
import { formatCount, formatPercent } from '../../base/units.ts';
import { openTestSet } from '../../data/dataset.ts';
import { evaluate, type Evaluation } from '../../inference/evaluate.ts';
import { demandsOf } from '../../inference/model.ts';
import type { DataOptions } from '../../node/data-options.ts';
import { type NodeHost, withNodeHost } from '../../node/host.ts';
import { addDataOptions, addFrontEndOptions } from '../data-options.ts';
import { logPlan, logReport } from '../messages.ts';
import { addModelOptions, dataFor, MODEL_HELP, type ModelOptions, openModel } from '../model-options.ts';
import { addBackendOptions, type BackendOptions, refuseIdleThreads } from '../options.ts';
import { logBackend, showTask } from '../status.ts';

interface Options extends DataOptions, BackendOptions, ModelOptions {
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('evaluate')
    .description("a model's cross entropy, frame accuracy and utterance accuracy on labelled data")
    .argument('<model>', MODEL_HELP)
    .option('--json', 'print the figures as JSON');
  addBackendOptions(command);
  addFrontEndOptions(addDataOptions(command.optionsGroup('Data:'), 'evaluate'));
  addModelOptions(command.optionsGroup('The model:'));
  command.action((path: string, options: Options) =>
    withNodeHost(options.threads, (host) => run(path, options, host)),
  );
}

async function run(path: string, options: Options, host: NodeHost): Promise<void> {
  refuseIdleThreads(options);
  const imported = await openModel(path, options, host);
  const { model } = imported;
  const { data, frontEnd, record } = await dataFor(imported, options, host);
  const backend = await chooseBackend(options.backend, host);
  logBackend(backend.info);
  const set = await openTestSet(data, frontEnd, host, {
    ...demandsOf(model),
    vocabulary: model.vocabulary,
    record,
    onPlan: logPlan,
    onProgress: showTask,
  });
  logReport(set.report);
  const evaluation = await evaluate(model, set.corpus, backend);
  backend.dispose();
  console.log(options.json ? JSON.stringify(evaluation) : describe(evaluation, set.corpus.oneLabelEach));
}

/** With one label for each utterance, their accuracy is the headline. */
function describe(evaluation: Evaluation, oneLabelEach: boolean): string {
  const { utterances, frames, crossEntropy, frameAccuracy, utteranceAccuracy } = evaluation;
  const lines = [
    `Cross entropy       ${crossEntropy.toFixed(4)} per frame`,
    `Frame accuracy      ${formatPercent(frameAccuracy)} of ${formatCount(frames)}`,
    `Utterance accuracy  ${formatPercent(utteranceAccuracy)} of ${formatCount(utterances)}`,
  ];
  return (oneLabelEach ? lines.toReversed() : lines).join('\n');
}
