// What the page does with a model: open, write, score and listen. None of that code is in the first load.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { DataProgress, Watch } from '../../data/check/report.ts';
import type { FrontEnd, SetName } from '../../data/config.ts';
import type { Sound } from '../../data/types.ts';
import type { GraphChoice } from '../../exchange/recipe/model.ts';
import type { ScoredUtterance } from '../../inference/error-rates.ts';
import type { Model } from '../../inference/model.ts';
import type { Cell, Summary, Tally } from '../../inference/results.ts';
import type { TraceUpdate } from '../../inference/trace.ts';
import type { Project } from '../../train/project.ts';
import type { DataService } from '../data/service.ts';
import { sourceOf } from '../host/file-reads.ts';
import type { RunRecord } from '../runs/record.ts';
import type { RunService } from '../runs/service.ts';
import { throttled } from '../throttle.ts';
import type { AlignedExample, Alignment, AlignmentFormat, AlignmentSummary } from './alignment.ts';
import type { Choices } from './choices.ts';
import type { Example } from './example.ts';
import type { Listener, Listening } from './listener.ts';
import type { Opening } from './opening.ts';
import type { KeywordResults, Review } from './review.ts';
import type { Job } from './sets.ts';
import type { DecodingChoice, Transcribed, TranscriptResults, TranscriptReview } from './transcripts.ts';
import type { Heard, WordListener, Words } from './word-listener.ts';
import type { Output } from './writing.ts';

/** A run's model. A foreign one does not know its front end, so the page gives the project's. */
export interface Subject {
  readonly run: RunRecord['id'];
  readonly frontEnd?: FrontEnd;
}

export interface Score {
  /** Of a recogniser there are transcripts, and of any other model a summary. */
  readonly summary?: Summary;
  readonly transcripts?: TranscriptResults;
  /** Beside the summary, of a keyword model. */
  readonly keywords?: KeywordResults;
  readonly finishedOnAll?: boolean;
  /** Of a run that is under way, the step whose weights were scored. */
  readonly step?: number;
}

type Work = 'writing' | 'review' | 'aligning' | 'transcribing' | 'listening' | 'searching';
type OnProgress = (progress: DataProgress) => void;

export class ModelService {
  readonly #data: DataService;
  readonly #runs: RunService;
  readonly #aborts = new Map<Work, AbortController>();
  #opened?: Model;
  #review?: Promise<Review | TranscriptReview>;
  #alignment?: Promise<Alignment>;
  #listener?: Listener | WordListener;

  constructor(data: DataService, runs: RunService) {
    this.#data = data;
    this.#runs = runs;
  }

  /** The model is held until `keep` gives it a place among the runs. */
  async open(paths: string[], choice: GraphChoice, onProgress: (share: number) => void): Promise<Opening> {
    const { openModel } = await import('./opening.ts');
    const { opening, model } = await openModel(paths, this.#data.files, {
      ...choice,
      onProgress: throttled(onProgress),
    });
    this.#opened = model;
    return opening;
  }

  keep(record: RunRecord): Promise<RunRecord> {
    const model = this.#opened!;
    this.#opened = undefined;
    return this.#runs.add(record, model).catch((error: unknown) => {
      // The error for a full disk has a name but no message.
      throw new UserError(
        `The browser cannot store the model (${String(error)}). Delete some runs or free disk space, ` +
          'and use an ordinary window: a private one has little room.',
      );
    });
  }

  async choices(subject: Subject, job: Job): Promise<Choices> {
    const { choicesFor } = await import('./choices.ts');
    return choicesFor(await this.#model(subject), job.project);
  }

  async write(subject: Subject, job: Job, output: Output, onProgress: OnProgress): Promise<Blob> {
    const watch = this.#watch('writing', onProgress);
    const { writeOutput } = await import('./writing.ts');
    return writeOutput(await this.#model(subject), output, { ...job, files: this.#data.files, watch });
  }

  async review(
    subject: Subject,
    job: Job,
    set: SetName,
    onProgress: OnProgress,
    decoding: DecodingChoice = {},
  ): Promise<Score> {
    const step = this.#runs.stepsOf(subject.run);
    const watch = this.#watch('review', onProgress);
    const earlier = this.#review?.then((review) => review.close()).catch(() => {});
    const coming = this.#model(subject);
    this.#review = Promise.all([coming, earlier]).then(async ([model]) => {
      const inHand = { ...job, files: this.#data.files, watch };
      if (!model.vocabulary) return (await import('./review.ts')).Review.of(model, set, inHand);
      return (await import('./transcripts.ts')).reviewTranscripts(model, set, decoding, inHand);
    });
    const review = await this.#review;
    const { finishedOnAll } = await coming;
    return 'transcripts' in review
      ? { transcripts: review.transcripts, finishedOnAll, step }
      : { summary: review.results.summary, keywords: review.keywords, finishedOnAll, step };
  }

  async examples(cell: Partial<Cell>): Promise<Tally[]> {
    return ((await present(this.#review)) as Review).results.examples(cell);
  }

  async example(utterance: number): Promise<Example> {
    return ((await present(this.#review)) as Review).example(utterance);
  }

  async sound(utterance: number): Promise<Sound | undefined> {
    return (await present(this.#review)).sound(utterance);
  }

  /** Of a recogniser, from the cv set of the project that it is trained on. None unless that data is open. */
  async samples(subject: Subject, project: Project): Promise<ScoredUtterance[]> {
    const corpus = this.#data.opened(project)?.cv;
    if (!corpus) return [];
    const { samplesOf } = await import('./transcripts.ts');
    return samplesOf(await this.#model(subject), corpus, this.#data.files);
  }

  async sampleSound(project: Project, utterance: number): Promise<Sound | undefined> {
    const corpus = this.#data.opened(project)?.cv;
    if (!corpus)
      throw new UserError('The data has changed since this run. Play its utterances under Results.');
    return corpus.soundOf(utterance);
  }

  async transcribe(
    subject: Subject,
    job: Job,
    recordings: File[],
    decoding: DecodingChoice,
    onProgress: OnProgress,
  ): Promise<Transcribed[]> {
    const watch = this.#watch('transcribing', onProgress);
    const { transcribeFiles } = await import('./transcripts.ts');
    return transcribeFiles(await this.#model(subject), recordings, decoding, {
      ...job,
      files: this.#data.files,
      watch,
    });
  }

  async align(subject: Subject, job: Job, onProgress: OnProgress): Promise<AlignmentSummary> {
    const watch = this.#watch('aligning', onProgress);
    const earlier = this.#alignment?.then((alignment) => alignment.close()).catch(() => {});
    this.#alignment = Promise.all([import('./alignment.ts'), this.#model(subject), earlier]).then(
      ([{ Alignment }, model]) => Alignment.of(model, { ...job, files: this.#data.files, watch }),
    );
    return (await this.#alignment).summary;
  }

  async aligned(key: string): Promise<AlignedExample> {
    return (await present(this.#alignment)).example(key);
  }

  async alignmentFile(format: AlignmentFormat): Promise<Blob> {
    return (await present(this.#alignment)).file(format);
  }

  /** Makes ready for `hear` and `hearFile`, or for their twins that give words, with the weights as they are now. */
  async listen(subject: Subject): Promise<Listening> {
    const { listenerFor } = await import('./listener.ts');
    const { listener, facts } = await listenerFor(await this.#model(subject));
    if (this.#listener && 'close' in this.#listener) this.#listener.close();
    this.#listener = listener;
    return facts;
  }

  hear(samples: Float32Array, sampleRate: number): Promise<TraceUpdate> {
    return (present(this.#listener) as Listener).hear(samples, sampleRate);
  }

  hearWords(samples: Float32Array, sampleRate: number, last: boolean): Promise<Words> {
    return (present(this.#listener) as WordListener).hear(samples, sampleRate, last);
  }

  async hearFile(file: File | string, onProgress: (share: number) => void): Promise<Example> {
    return (present(this.#listener) as Listener).hearFile(await this.#source(file), throttled(onProgress));
  }

  async hearWordsIn(file: File | string, onProgress: (share: number) => void): Promise<Words> {
    const { signal } = this.#watch('listening');
    return (present(this.#listener) as WordListener).hearFile(
      await this.#source(file),
      signal,
      throttled(onProgress),
    );
  }

  /** A keyword model's detections in a recording, down to a `threshold` that is not its own. */
  async search(
    subject: Subject,
    file: File,
    threshold: number,
    onProgress: (share: number) => void,
  ): Promise<Heard> {
    const { signal } = this.#watch('searching');
    const { listenerFor } = await import('./listener.ts');
    const { listener } = await listenerFor({ ...(await this.#model(subject)), threshold });
    if (!('close' in listener)) return listener.hearFile(await sourceOf(file), signal, throttled(onProgress));
    listener.close();
    throw new UserError(
      'This model needs “CMVN” statistics, which a new recording lacks. Train one without them.',
    );
  }

  cancel(work: Work): void {
    this.#aborts.get(work)?.abort();
  }

  /** Ends any earlier work of the same kind. */
  #watch(work: Work, onProgress: OnProgress = () => {}): Required<Watch> {
    this.cancel(work);
    const abort = new AbortController();
    this.#aborts.set(work, abort);
    return { signal: abort.signal, onProgress: throttled(onProgress) };
  }

  /** A file of the user's, or the path of one of the demo's. */
  #source(file: File | string): Promise<ByteSource> {
    return file instanceof File ? sourceOf(file) : this.#data.files.open(file);
  }

  async #model({ run, frontEnd }: Subject): Promise<Model> {
    const model = await this.#runs.model(run);
    return frontEnd ? { ...model, frontEnd } : model;
  }
}

function present<T>(held: T | undefined): T {
  if (!held) throw new UserError('The worker has started afresh since this was made. Ask for it again.');
  return held;
}
