// A model at work on the caller's files.
import { z } from 'zod';
import { type Backend, BACKEND_CHOICES } from '../backends/backend.ts';
import { chooseBackend } from '../backends/choose.ts';
import { UserError } from '../base/errors.ts';
import { parse } from '../base/schema.ts';
import { openTestSet } from '../data/dataset.ts';
import type { Setting } from '../data/set-files.ts';
import type { AlignedRecording, Unaligned } from '../formats/alignments.ts';
import type { Transcript } from '../formats/transcripts/write.ts';
import { align as alignSpeech } from '../inference/aligner.ts';
import { evaluationOf, type RecogniserEvaluation, scoreTranscripts } from '../inference/error-rates.ts';
import { type Evaluation, evaluate as evaluateFrames } from '../inference/evaluate.ts';
import { demandsOf, type Model } from '../inference/model.ts';
import { openSpeech } from '../inference/speech.ts';
import {
  type Decoding,
  decodingFor,
  type DecodingOptions,
  transcribe as transcribeSet,
} from '../inference/transcribe.ts';
import type { DataOptions } from '../node/data-options.ts';
import type { NodeHost } from '../node/host.ts';
import { dataFor } from '../node/model-data.ts';
import { withHost } from './host.ts';
import { foreignModels } from './models.ts';

/** Each is as the flag of that name. All but the first three are for a recogniser. */
export interface ApplyOptions {
  readonly backend?: 'auto' | 'webgpu' | 'wasm';
  readonly threads?: number;
  readonly segments?: string[];
  readonly lm?: string;
  readonly openVocabulary?: boolean;
  readonly greedy?: boolean;
  readonly beam?: number;
  readonly lmWeight?: number;
  readonly wordPenalty?: number;
}

export interface EvaluateOptions extends ApplyOptions {
  readonly feats: string[];
  /** Labels or transcripts, unless the names of the files give them. */
  readonly labels?: string[];
  readonly utt2spk?: string[];
  readonly cmvn?: string[];
}

/** Each is as the flag of that name. Give `data`, or else `feats` and `labels`. */
export interface AlignOptions extends Pick<ApplyOptions, 'backend' | 'threads' | 'segments'> {
  readonly data?: string[];
  /** By the id of the question about `data` that each answers. */
  readonly answers?: Readonly<Record<string, string>>;
  readonly feats?: string[];
  readonly labels?: string[];
  readonly tier?: string;
  readonly lexicon?: string;
}

export interface Alignment {
  readonly recordings: AlignedRecording[];
  readonly unaligned: Unaligned[];
}

const paths = z.array(z.string()).min(1);
const applySchema = z.strictObject({
  backend: z.enum(BACKEND_CHOICES).optional(),
  threads: z.int().min(1).optional(),
  segments: paths.optional(),
  lm: z.string().optional(),
  openVocabulary: z.boolean().optional(),
  greedy: z.boolean().optional(),
  beam: z.int().min(1).optional(),
  lmWeight: z.number().min(0).optional(),
  wordPenalty: z.number().optional(),
});
const evaluateSchema = applySchema.extend({
  feats: paths,
  labels: paths.optional(),
  utt2spk: paths.optional(),
  cmvn: paths.optional(),
});

const alignSchema = applySchema.pick({ backend: true, threads: true, segments: true }).extend({
  data: paths.optional(),
  answers: z.record(z.string(), z.string()).optional(),
  feats: paths.optional(),
  labels: paths.optional(),
  tier: z.string().optional(),
  lexicon: z.string().optional(),
});

/** When each word of some transcripts is said, with its phones or letters, and how well it fits. */
export async function align(model: Model, options: AlignOptions): Promise<Alignment> {
  const { backend, threads, answers: answer, ...files } = parse(alignSchema, options, 'The options');
  return withJob(model, { ...files, answer }, { backend, threads }, async (setting, host, backend) => {
    const speech = await openSpeech(model, setting, host);
    const recordings: AlignedRecording[] = [];
    return {
      recordings,
      unaligned: await alignSpeech(model, speech, backend, (own) => void recordings.push(own)),
    };
  });
}

/** The words of each recording in some files, folders or lists, with their times in seconds. */
export async function transcribe(
  model: Model,
  audio: string | string[],
  options: ApplyOptions = {},
): Promise<Transcript[]> {
  const { backend, threads, segments, ...search } = parse(applySchema, options, 'The options');
  const feats = parse(paths, [audio].flat(), 'The recordings');
  return withJob(model, { feats, segments }, { backend, threads }, async (setting, host, backend) => {
    const transcripts: Transcript[] = [];
    const decoding = await decodingOf(model, search, host);
    await transcribeSet(
      model,
      decoding,
      setting,
      host,
      backend,
      (transcript) => void transcripts.push(transcript),
    );
    return transcripts;
  });
}

/** What the command prints with `--json`: a recogniser's error rates, or any other model's accuracy. */
export async function evaluate(
  model: Model,
  options: EvaluateOptions,
): Promise<Evaluation | RecogniserEvaluation> {
  const { backend, threads, feats, labels, utt2spk, cmvn, segments, ...search } = parse(
    evaluateSchema,
    options,
    'The options',
  );
  if (!model.vocabulary) refuseIdle(search, 'on a model that is no recogniser');
  return withJob(
    model,
    { feats, labels, utt2spk, cmvn, segments },
    { backend, threads },
    async (setting, host, backend) => {
      const { vocabulary, frontEnd: record } = model;
      const decoding = vocabulary && (await decodingOf(model, search, host));
      const { corpus } = await openTestSet(setting.data, setting.frontEnd, host, {
        ...demandsOf(model),
        vocabulary,
        record,
      });
      if (!decoding) return evaluateFrames(model, corpus, backend);
      return evaluationOf(await scoreTranscripts(model, decoding, corpus, backend), corpus);
    },
  );
}

function decodingOf(model: Model, options: DecodingOptions, host: NodeHost): Promise<Decoding> {
  const { greedy, ...search } = options;
  if (greedy) refuseIdle(search, 'with "greedy"');
  return decodingFor(model, options, host);
}

/** An option that is `false` asks for nothing. `reason` follows "has no effect". */
function refuseIdle(options: object, reason: string): void {
  const [idle] = Object.entries(options).find(([, value]) => value !== undefined && value !== false) ?? [];
  if (idle) throw new UserError(`The option "${idle}" has no effect ${reason}. Leave it out.`);
}

function withJob<T>(
  model: Model,
  files: DataOptions,
  { backend: choice = 'auto', threads }: ApplyOptions,
  work: (setting: Setting, host: NodeHost, backend: Backend) => Promise<T>,
): Promise<T> {
  return withHost(threads, async (host) => {
    const context = files.data && ({ model, task: 'transcripts' } as const);
    const setting = await dataFor({ model, foreign: foreignModels.has(model) }, files, host, context);
    const backend = await chooseBackend(choice, host);
    return work(setting, host, backend).finally(() => backend.dispose());
  });
}
