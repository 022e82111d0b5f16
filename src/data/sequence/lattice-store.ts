import { digest } from '../../base/digest.ts';
import { UserError } from '../../base/errors.ts';
import { readTableLattice } from '../../formats/kaldi/lattice.ts';
import type { Lattice } from '../../formats/kaldi/lattice-types.ts';
import type { TransitionModel } from '../../formats/kaldi/transition-model.ts';
import type { MatchedSet } from '../check/match.ts';
import type { Scratch } from '../files/scratch.ts';
import type { Labels } from '../importer.ts';
import { Columns } from '../index/columns.ts';
import { type Codec, LABEL_CODEC, LabelStore } from '../index/label-store.ts';
import type { SetIndex } from '../index/set-index.ts';
import { refuseOtherObject } from '../kaldi/objects.ts';
import { readTable } from '../kaldi/table.ts';
import type { SetFiles } from '../set-files.ts';
import { MAX_STEP_FRAMES } from './packing.ts';
import { type SequenceBuffer, sequenceBuffer, type SequenceOptions } from './steps.ts';
import { framesOf, type Trellis, TrellisMaker } from './trellis.ts';

const ARRAYS = ['from', 'to', 'graphCosts', 'firstOfArc', 'slots', 'firstSlot', 'pdfs', 'phones'] as const;

/** A record is the weight, the number of states and the arrays' lengths, and then the arrays. */
const TRELLIS_CODEC: Codec<Trellis, Trellis> = {
  encode(trellis) {
    const arrays = ARRAYS.map((name) => trellis[name]);
    const head = Float64Array.of(trellis.weight, trellis.states, ...arrays.map(({ length }) => length));
    return { frames: framesOf(trellis), form: 0, parts: [head, ...arrays] };
  },
  decode({ buffer, byteOffset }) {
    const head = new Float64Array(buffer, byteOffset, 2 + ARRAYS.length);
    const trellis: Record<string, unknown> = { weight: head[0], states: head[1] };
    let offset = byteOffset + head.byteLength;
    ARRAYS.forEach((name, i) => {
      trellis[name] = new (name === 'graphCosts' ? Float32Array : Int32Array)(buffer, offset, head[2 + i]);
      offset += 4 * head[2 + i];
    });
    return trellis as unknown as Trellis;
  },
};

/** A set's lattices, each checked against its alignment. They are prepared once, and kept in scratch. */
export class LatticeStore {
  readonly trellises: LabelStore<Trellis, Trellis>;
  /** The most slots of any utterance, and the most that any has for a frame on average. */
  readonly most = { slots: 0, slotsPerFrame: 0 };
  readonly #digests = new Columns({ digest: Float64Array });
  readonly #index: SetIndex;
  readonly #maker: TrellisMaker;
  /** The index's own labels are pdfs, which do not always tell the phone. */
  readonly #alignments: LabelStore<Int32Array, { classes: Int32Array }>;

  constructor(index: SetIndex, model: TransitionModel, scratch: Scratch) {
    this.#index = index;
    this.#maker = new TrellisMaker(model);
    this.trellises = new LabelStore(scratch, TRELLIS_CODEC);
    this.#alignments = new LabelStore(scratch, LABEL_CODEC);
  }

  /** Takes labels that the index has accepted. */
  async addLabels(utterance: number, labels: Labels): Promise<void> {
    if (labels.kind !== 'frames' || !(labels.classes instanceof Int32Array))
      return this.#index.skip(
        utterance,
        'bad-labels',
        'sequence training needs an alignment of transition-ids',
      );
    if (!labels.denominator) return this.#alignments.add(utterance, labels.classes);
    return this.#add(utterance, labels.denominator.lattice, labels.classes, labels.denominator.weight);
  }

  /** Reads the set's tables of lattices. All labels must be in. */
  async import(files: SetFiles): Promise<void> {
    const index = this.#index;
    await this.#alignments.finish();
    if (this.#alignments.size > 0 && files.listed('lattices').length === 0) {
      throw new UserError(`The ${files.set} set has no “lattices”. Add them, or train by cross entropy.`);
    }
    for await (const file of files.each('lattices')) {
      refuseOtherObject(file, 'lattices');
      for await (const { key, value } of readTable(file, files.inputs, readTableLattice)) {
        const utterance = index.keys.find(key);
        if (utterance < 0 || index.isSkipped(utterance) || !this.#alignments.has(utterance)) continue;
        if (this.trellises.has(utterance)) index.findings.add('repeated-lattices', key);
        else await this.#add(utterance, value, (await this.#alignments.read([utterance]))[0].classes, 1);
      }
    }
    await this.trellises.finish();
  }

  digestOf(utterance: number): number {
    return this.#digests.get(utterance, 'digest');
  }

  /** Plans passes over some utterances of the set that these lattices belong to. */
  buffer(set: MatchedSet, utterances: Int32Array, options: SequenceOptions): SequenceBuffer {
    return sequenceBuffer(set, utterances, options);
  }

  async #add(utterance: number, lattice: Lattice, alignment: Int32Array, weight: number): Promise<void> {
    const index = this.#index;
    if (!(weight >= 0 && weight < Infinity))
      return index.skip(utterance, 'bad-labels', `its weight is ${weight}`);
    if (alignment.length > MAX_STEP_FRAMES)
      return index.skip(
        utterance,
        'too-long',
        `it has ${alignment.length} frames; the limit is ${MAX_STEP_FRAMES}`,
      );
    const trellis = this.#maker.make(lattice, alignment, weight);
    if (typeof trellis === 'string') return index.skip(utterance, 'bad-lattice', trellis);
    const slots = trellis.pdfs.length;
    this.most.slots = Math.max(this.most.slots, slots);
    this.most.slotsPerFrame = Math.max(this.most.slotsPerFrame, slots / alignment.length || 0);
    const ofWeight = digest(Float64Array.of(weight));
    this.#digests.set(utterance, {
      digest: ARRAYS.reduce((before, name) => digest(trellis[name], before), ofWeight),
    });
    await this.trellises.add(utterance, trellis);
  }
}
