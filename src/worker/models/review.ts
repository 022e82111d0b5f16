// A model's results on one set, which stays open so that its utterances can be looked at.
import { UserError } from '../../base/errors.ts';
import { DEMO_PREFIX } from '../../base/host.ts';
import { type SetName, setsOf } from '../../data/config.ts';
import { asTestSet, openDataset, openTestSet, type TestSet } from '../../data/dataset.ts';
import { DEMO_RECORDINGS } from '../../data/demo.ts';
import type { Sound } from '../../data/types.ts';
import type { ClipVerdict } from '../../engine/totals.ts';
import { DEFAULT_THRESHOLD } from '../../inference/compiled.ts';
import { demandsOf, type Model } from '../../inference/model.ts';
import { type Results, resultsOf, type ScoredClip } from '../../inference/results.ts';
import { withBackend } from '../host/compute.ts';
import { type Example, loadTracer, type OwnTracer, readShortSound } from './example.ts';
import { type JobInHand, settingFor } from './sets.ts';

type OpenSet = Pick<TestSet, 'corpus' | 'close'>;

export interface KeywordResults {
  readonly threshold: number;
  readonly clips: readonly ScoredClip[];
  /** Of a model that finished on all the data: its cv set while that was still held out. */
  readonly beforeFinishing?: readonly ClipVerdict[];
}

export class Review {
  readonly results: Results;
  readonly #model: Model;
  readonly #set: OpenSet;
  readonly #job: JobInHand;
  #tracer?: Promise<OwnTracer>;
  /** A tracer takes one utterance at a time. */
  #turn: Promise<unknown> = Promise.resolve();

  static async of(model: Model, name: SetName, job: JobInHand): Promise<Review> {
    const set = await openSet(model, name, job);
    try {
      const results = await withBackend(job.backend, (backend) =>
        resultsOf(model, set.corpus, backend, job.watch),
      );
      return new Review(results, model, set, job);
    } catch (error) {
      await set.close();
      throw error;
    }
  }

  private constructor(results: Results, model: Model, set: OpenSet, job: JobInHand) {
    [this.results, this.#model, this.#set, this.#job] = [results, model, set, job];
  }

  get keywords(): KeywordResults | undefined {
    const { threshold = DEFAULT_THRESHOLD, heldOut } = this.#model;
    const { clips } = this.results;
    return clips.length > 0 ? { threshold, clips, beforeFinishing: heldOut } : undefined;
  }

  async sound(utterance: number): Promise<Sound | undefined> {
    return this.#set.corpus.soundOf(utterance);
  }

  example(utterance: number): Promise<Example> {
    const example = this.#turn.then(async () => {
      const { tracer } = await (this.#tracer ??= loadTracer(this.#model));
      const { frames, sound, ...rest } = await this.#set.corpus.excerpt(utterance, tracer.context);
      return { ...rest, ...(await tracer.trace(frames)), sound: sound ?? (await this.#demoSound(utterance)) };
    });
    this.#turn = example.catch(() => {});
    return example;
  }

  async close(): Promise<void> {
    await this.#turn;
    await this.#set.close();
    (await this.#tracer)?.close();
  }

  async #demoSound(utterance: number): Promise<Sound | undefined> {
    const { project, files } = this.#job;
    const path = DEMO_RECORDINGS.get(this.#set.corpus.keyOf(utterance));
    const demo = project.data.files.some((file) => file.path.startsWith(DEMO_PREFIX));
    return demo && path ? readShortSound(await files.open(path)) : undefined;
  }
}

/** Only a set that is split off, or that must be rid of training data, needs the training set to be read. */
export async function openSet(model: Model, name: SetName, job: JobInHand): Promise<OpenSet> {
  const setting = settingFor(model, job);
  const options = { ...job.watch, ...demandsOf(model), vocabulary: model.vocabulary, record: setting.record };
  const isGiven = setsOf(setting.data).includes(name);
  const needsTraining = (name === 'cv' && !isGiven) || job.overlapping?.includes(name);
  if (!needsTraining) return openTestSet(asTestSet(setting, name).data, setting.frontEnd, job.files, options);
  const { [name]: corpus, close } = await openDataset(setting.data, setting.frontEnd, job.files, options);
  if (corpus) return { corpus, close };
  await close();
  throw new UserError(`There is no ${name} set that the model was not trained on. Choose another set.`);
}
