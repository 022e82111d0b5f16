import { firstNotFinite } from '../../base/matrix.ts';
import { TICKS_PER_SECOND } from '../../formats/htk/features.ts';
import type { Posteriors } from '../../formats/kaldi/posteriors.ts';
import { detached } from '../../formats/lines.ts';
import { Findings } from '../check/findings.ts';
import { LabelEvidence } from '../check/label-evidence.ts';
import { TransitionEvidence } from '../check/transition-evidence.ts';
import { type ClassTable, LabelFault } from '../class-table.ts';
import type { DataConfig, SetName } from '../config.ts';
import type { Scratch } from '../files/scratch.ts';
import { frameLabels } from '../frame-labels.ts';
import type { Features, Labels, UtteranceDetails } from '../importer.ts';
import type { LatticeStore } from '../sequence/lattice-store.ts';
import type { Context, Place, Sound } from '../types.ts';
import { Columns } from './columns.ts';
import { FeatureStore, type FrameStore, NO_CONTEXT } from './feature-store.ts';
import { alongside } from './held-stream.ts';
import { Keys } from './keys.ts';
import { type FrameLabels, LABEL_CODEC, LabelStore, WEIGHT_CODEC } from './label-store.ts';

const DEFAULT_PERIOD = 0.01;

/** Everything that the files of one set hold, by utterance number. Utterances are numbered as their features come. */
export class SetIndex {
  readonly keys = new Keys();
  readonly streams = new Map<string, FrameStore>();
  readonly labels: LabelStore<FrameLabels, Posteriors>;
  readonly weights: LabelStore<Float32Array, Float32Array>;
  /** As they are written, until `Transcripts` has made words of them. */
  readonly transcripts = new Map<number, string>();
  readonly sounds = new Map<number, () => Promise<Sound>>();
  readonly findings: Findings;
  readonly classes: ClassTable;
  readonly transitionEvidence = new TransitionEvidence();
  readonly labelEvidence: LabelEvidence;
  /** Whether an `utt2spk` serves the set, however few of its keys it has. */
  hasSpeakerFile = false;
  /** There for sequence training. */
  lattices?: LatticeStore;
  /** The most context that can be had, if some features are ready-made examples. */
  contextLimit?: Context;
  /** Features that were left out because their key was taken. */
  repeats = 0;
  /** Features, labels and faults that importers have handed in, usable or not. */
  received = 0;
  #stores = new Map<string, FeatureStore>();
  #speakers = new Keys();
  #places = new Map<number, Place>();
  #originals = new Keys();
  #facts = new Columns({
    skipped: Uint8Array,
    speaker: Int32Array,
    original: Int32Array,
    period: Int32Array,
    firstCentre: Int32Array,
  });
  #scratch: Scratch;
  #tolerance: number;

  constructor(name: SetName, scratch: Scratch, classes: ClassTable, { check, validation }: DataConfig) {
    this.findings = new Findings(name);
    this.labels = new LabelStore(scratch, LABEL_CODEC);
    this.weights = new LabelStore(scratch, WEIGHT_CODEC);
    this.classes = classes;
    this.#scratch = scratch;
    this.#tolerance = check.lengthTolerance;
    this.labelEvidence = new LabelEvidence(check.labelTimes && !validation.format1);
  }

  #storeOf(stream: string): FeatureStore {
    if (!this.#stores.has(stream)) {
      const store = new FeatureStore(this.#scratch);
      this.#stores.set(stream, store);
      this.streams.set(stream, store);
    }
    return this.#stores.get(stream)!;
  }

  /** Lays a complete stream alongside the first. If it has fewer rows than frames, each stands for `period` or for all. */
  align(stream: string, period: number): void {
    const store = this.#storeOf(stream);
    const [main] = this.streams.values();
    const holding = { period, tolerance: this.#tolerance };
    this.streams.set(stream, alongside(main, store, this.keys.size, holding));
  }

  async addFeatures(
    stream: string,
    key: string,
    features: Features,
    details: UtteranceDetails = {},
  ): Promise<void> {
    this.received++;
    const store = this.#storeOf(stream);
    const utterance = this.keys.add(key);
    if (store.has(utterance)) {
      this.repeats++;
      return this.findings.add('repeated-features', key);
    }
    if (!this.#facts.get(utterance, 'period')) this.#describe(utterance, details);
    if (details.sound) this.sounds.set(utterance, details.sound);
    if (details.place && !this.#places.has(utterance)) this.#places.set(utterance, details.place);
    if (details.margin) {
      const { left, right } = this.contextLimit ?? details.margin;
      this.contextLimit = {
        left: Math.min(left, details.margin.left),
        right: Math.min(right, details.margin.right),
      };
    }
    await store.add(utterance, features, details.margin ?? NO_CONTEXT);
  }

  /** `shared` labels serve other sets too, so keys without features are no news. */
  async addLabels(key: string, labels: Labels, shared: boolean): Promise<void> {
    this.received++;
    const utterance = this.keys.find(key);
    if (utterance < 0) return shared ? undefined : this.findings.add('no-features', key);
    if (this.isSkipped(utterance)) return;
    if (this.labels.has(utterance) || this.transcripts.has(utterance))
      return this.findings.add('repeated-labels', key);
    if (labels.kind === 'transcript') return void this.transcripts.set(utterance, detached(labels.text));
    if (labels.kind === 'frames' && labels.classes instanceof Int32Array)
      this.transitionEvidence.add(labels.classes);
    const timing = {
      frames: this.framesOf(utterance),
      period: this.#facts.get(utterance, 'period'),
      firstCentre: this.#facts.get(utterance, 'firstCentre'),
    };
    try {
      this.labelEvidence.add(key, labels, timing);
      await this.labels.add(utterance, frameLabels(labels, timing, this.classes, this.#tolerance));
      if (this.lattices) await this.lattices.addLabels(utterance, labels);
    } catch (fault) {
      if (!(fault instanceof LabelFault)) throw fault;
      this.skip(utterance, fault.kind, fault.detail);
    }
  }

  async addWeights(key: string, weights: Float32Array): Promise<void> {
    const utterance = this.keys.find(key);
    if (utterance < 0) return;
    if (this.weights.has(utterance)) return this.findings.add('repeated-labels', key);
    const bad = firstNotFinite(weights);
    if (bad >= 0) return this.skip(utterance, 'bad-labels', `frame ${bad} has a weight of ${weights[bad]}`);
    await this.weights.add(utterance, weights);
  }

  framesOf(utterance: number): number {
    return [...this.streams.values()].find((store) => store.has(utterance))!.frames(utterance);
  }

  wordsOf(utterance: number): string[] {
    return this.transcripts.get(utterance)?.match(/\S+/g) ?? [];
  }

  /** Ends adding and allows reading. */
  async finish(): Promise<void> {
    for (const store of [...this.#stores.values(), this.labels, this.weights]) await store.finish();
  }

  /** Leaves an utterance out, and reports the first reason for that. */
  skip(utterance: number, kind: LabelFault['kind'], detail?: string): void {
    this.received++;
    if (!this.isSkipped(utterance)) this.findings.add(kind, this.keys.get(utterance), detail);
    this.#facts.set(utterance, { skipped: 1 });
  }

  isSkipped(utterance: number): boolean {
    return this.#facts.get(utterance, 'skipped') === 1;
  }

  setSpeaker(utterance: number, speaker: string): void {
    this.#facts.set(utterance, { speaker: this.#speakers.add(speaker) + 1 });
  }

  speakerOf(utterance: number): string | undefined {
    const speaker = this.#facts.get(utterance, 'speaker');
    return speaker ? this.#speakers.get(speaker - 1) : undefined;
  }

  /** Notes the key of the utterance that this one is a copy of, as `utt2uniq` gives it. */
  setOriginal(utterance: number, key: string): void {
    this.#facts.set(utterance, { original: this.#originals.add(key) + 1 });
  }

  originalOf(utterance: number): string | undefined {
    const original = this.#facts.get(utterance, 'original');
    return original ? this.#originals.get(original - 1) : undefined;
  }

  /** Seconds from one frame to the next. */
  periodOf(utterance: number): number {
    return this.#facts.get(utterance, 'period') / TICKS_PER_SECOND;
  }

  /** Seconds from its start to the middle of its first frame. */
  firstCentreOf(utterance: number): number {
    return this.#facts.get(utterance, 'firstCentre') / TICKS_PER_SECOND;
  }

  placeOf(utterance: number): Place {
    const end = this.framesOf(utterance) * this.periodOf(utterance);
    return (
      this.#places.get(utterance) ?? { recording: this.keys.get(utterance), recordingEnd: end, start: 0, end }
    );
  }

  #describe(
    utterance: number,
    { period = DEFAULT_PERIOD, firstCentre = period / 2, speaker }: UtteranceDetails,
  ): void {
    const ticks = (seconds: number): number => Math.round(seconds * TICKS_PER_SECOND);
    this.#facts.set(utterance, { period: Math.max(1, ticks(period)), firstCentre: ticks(firstCentre) });
    if (speaker !== undefined) this.setSpeaker(utterance, speaker);
  }
}
