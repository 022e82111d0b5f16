import type { Command } from 'commander';
import { formatCount, formatPercent } from '../../base/units.ts';
import { type SetName, setsOf } from '../../data/config.ts';
import { asTestSet, openTestSet } from '../../data/dataset.ts';
import type { Setting } from '../../data/set-files.ts';
import type { Vocabulary } from '../../data/text/vocabulary.ts';
import { evaluationOf, type RecogniserEvaluation, scoreTranscripts } from '../../inference/error-rates.ts';
import { evaluate, type Evaluation } from '../../inference/evaluate.ts';
import { demandsOf } from '../../inference/model.ts';
import type { DataOptions } from '../../node/data-options.ts';
import { type NodeHost, withNodeHost } from '../../node/host.ts';
import { dataFor } from '../../node/model-data.ts';
import { addBackendOptions, type BackendOptions, withBackend } from '../backend-options.ts';
import { addDataOptions, addDropOptions, addFrontEndOptions } from '../data-options.ts';
import {
  addDecodingOptions,
  type DecodingFlags,
  decodingOf,
  refuseDecodingFlags,
} from '../decoding-options.ts';
import { logDrop, logPlan, logReport } from '../messages.ts';
import { addModelOptions, MODEL_HELP, type ModelOptions, openModel } from '../model-options.ts';
import { log, print, showTask } from '../status.ts';

interface Options extends DataOptions, BackendOptions, ModelOptions, DecodingFlags {
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('evaluate')
    .description("a model's accuracy, or a recogniser's error rates, on labelled data")
    .argument('<model>', MODEL_HELP)
    .option('--json', 'print the figures as JSON');
  addBackendOptions(command);
  addFrontEndOptions(addDataOptions(addDropOptions(command.optionsGroup('Data:')), 'evaluate'));
  addModelOptions(command.optionsGroup('The model:'));
  addDecodingOptions(command);
  command.action((path: string, options: Options) =>
    withNodeHost(options.threads, (host) => run(path, options, host)),
  );
}

async function run(path: string, options: Options, host: NodeHost): Promise<void> {
  const imported = await openModel(path, options, host);
  const { model } = imported;
  const { vocabulary } = model;
  if (!vocabulary) refuseDecodingFlags(options, 'on a model that is no recogniser');
  const decoding = vocabulary && (await decodingOf(model, options, host));
  const given = await dataFor(imported, options, host, { model, onDrop: logDrop });
  const { data, frontEnd, record } = options.data ? heldOutOf(given) : given;
  await withBackend(options.backend, host, async (backend) => {
    const watch = { onProgress: showTask };
    const setOptions = { ...demandsOf(model), ...watch, vocabulary, record, onPlan: logPlan };
    const { corpus, report } = await openTestSet(data, frontEnd, host, setOptions);
    logReport(report);
    const evaluation = decoding
      ? evaluationOf(await scoreTranscripts(model, decoding, corpus, backend, watch), corpus)
      : await evaluate(model, corpus, backend);
    if (options.json) console.log(JSON.stringify(evaluation));
    else if ('wordErrorRate' in evaluation) print(describeErrors(evaluation, vocabulary!));
    else print(describe(evaluation, corpus.oneLabelEach));
  });
}

/** A corpus that has no sets of its own is one set, which a drop calls train. */
function heldOutOf(setting: Setting): Setting {
  const sets = setsOf(setting.data);
  const set = (['test', 'cv'] satisfies SetName[]).find((name) => sets.includes(name));
  if (set) log(`Scoring the ${set} set. To score another, name its folder.`);
  return asTestSet(setting, set ?? 'train');
}

function describeErrors(evaluation: RecogniserEvaluation, { units }: Vocabulary): string {
  const { substitutions, deletions, insertions, speakers } = evaluation;
  const unit = units === 'letters' ? 'Letter' : 'Phone';
  const kinds = `${formatCount(substitutions)} substituted, ${formatCount(deletions)} deleted, ${formatCount(insertions)} inserted`;
  const row = (cells: string[], speaker: string): string =>
    `${cells.map((cell) => cell.padStart(9)).join('')}  ${speaker}`;
  const bySpeaker = speakers.map(({ speaker, words, wordErrorRate, tokenErrorRate }) =>
    row([formatCount(words), formatPercent(wordErrorRate), formatPercent(tokenErrorRate)], speaker),
  );
  return [
    `Word error rate     ${formatPercent(evaluation.wordErrorRate)} of ${formatCount(evaluation.words)}: ${kinds}`,
    `${`${unit} error rate`.padEnd(20)}${formatPercent(evaluation.tokenErrorRate)} of ${formatCount(evaluation.tokens)}`,
    `Utterance accuracy  ${formatPercent(evaluation.utteranceAccuracy)} of ${formatCount(evaluation.utterances)}`,
    ...(speakers.length > 1 ? ['', row(['Words', 'WER', `${unit[0]}ER`], 'Speaker'), ...bySpeaker] : []),
  ].join('\n');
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
