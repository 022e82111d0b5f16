// Finds the utterances of a set whose features, labels and side files fit together.
import type { Random } from '../../base/random.ts';
import { Deltas } from '../audio/deltas.ts';
import { SlidingNorm } from '../audio/sliding.ts';
import { MAIN_STREAM, type Selection } from '../config.ts';
import { lengthFault } from '../frame-labels.ts';
import type { FrameStore } from '../index/feature-store.ts';
import { FrameReader } from '../index/frame-reader.ts';
import type { SetIndex } from '../index/set-index.ts';
import { CmvnTable } from '../kaldi/cmvn.ts';
import { type Selected, selectExamples } from '../selection.ts';
import type { SetFiles } from '../set-files.ts';

/** A set that can be read. */
export class MatchedSet {
  readonly index: SetIndex;
  readonly streams = new Map<string, FrameReader>();
  /** The usable frames of each utterance of the index: none if it is not used. */
  readonly lengths: Int32Array;
  #selection: Selection;
  #weighted: boolean;
  #labelled: boolean;

  static async of(index: SetIndex, files: SetFiles, labelled = true): Promise<MatchedSet> {
    const deltas = await Deltas.create(files.setting.frontEnd.deltas);
    return new MatchedSet(index, files, await CmvnTable.read(files), deltas, labelled);
  }

  private constructor(
    index: SetIndex,
    files: SetFiles,
    cmvn: CmvnTable | undefined,
    deltas: Deltas | undefined,
    labelled: boolean,
  ) {
    const { data } = files.setting;
    this.index = index;
    this.lengths = new Int32Array(index.keys.size);
    this.#selection = data.selection;
    this.#labelled = labelled;
    this.#weighted = files.listed('weights').length > 0;
    const cmvnRows = this.lengths.map((_, u) => cmvn?.find(index.keys.get(u), index.speakerOf(u)) ?? 0);
    const normalise = cmvn && ((u: number, frames: Float32Array) => cmvn.apply(cmvnRows[u], frames));
    const sliding = SlidingNorm.of(files.setting.frontEnd);
    for (const [name, store] of index.streams) {
      const width = commonestWidth(store, index.keys.size);
      const main = name === MAIN_STREAM && width > 0;
      if (main) cmvn?.requireWidth(width, `the ${files.set} features have`);
      this.streams.set(name, new FrameReader(store, width, main ? { normalise, sliding, deltas } : {}));
    }
    // Features that all sets share are given to this one by its labels.
    const shared = labelled && files.listed('features').every((file) => file.set === 'all');
    for (let u = 0; u < index.keys.size; u++) {
      if (index.isSkipped(u) || (shared && !index.labels.has(u))) continue;
      this.#match(u, data.check.lengthTolerance, cmvnRows[u] >= 0);
    }
  }

  /** The numbers of the utterances that are used. */
  usable(): Int32Array {
    return this.lengths.map((_, utterance) => utterance).filter((utterance) => this.lengths[utterance] > 0);
  }

  /** Reads the labels and weights of some utterances, and selects their examples. */
  async select(
    utterances: readonly number[],
    randomFor?: (utterance: number) => Random,
  ): Promise<Selected[]> {
    const { labels, weights, classes } = this.index;
    const frameWeights = this.#weighted ? await weights.read(utterances) : [];
    return (await labels.read(utterances)).map((posteriors, i) => {
      classes.renumber(posteriors.classes);
      const utterance = utterances[i];
      return selectExamples(
        posteriors,
        frameWeights[i],
        this.lengths[utterance],
        this.#selection,
        randomFor?.(utterance),
      );
    });
  }

  #match(u: number, tolerance: number, hasCmvn: boolean): void {
    const { index } = this;
    const lengths: [string, number][] = [];
    for (const [name, store] of index.streams) {
      const what = index.streams.size > 1 ? `${name} features` : 'features';
      const { storedWidth } = this.streams.get(name)!;
      if (!store.has(u)) return index.skip(u, 'no-stream', `it has no ${what}`);
      if (store.frames(u) === 0) return index.skip(u, 'empty');
      if (store.width(u) !== storedWidth)
        return index.skip(u, 'width', `${what} are ${store.width(u)} wide, not ${storedWidth}`);
      lengths.push([what, store.frames(u)]);
    }
    if (this.#labelled && !index.labels.has(u)) return index.skip(u, 'no-labels');
    if (this.#weighted && !index.weights.has(u)) return index.skip(u, 'no-weights');
    if (index.lattices?.trellises.has(u) === false) return index.skip(u, 'no-lattice');
    if (!hasCmvn) return index.skip(u, 'no-cmvn', `its speaker is ${index.speakerOf(u) ?? 'not known'}`);
    if (this.#labelled) lengths.push(['labels', index.labels.frames(u)]);
    if (this.#weighted) lengths.push(['weights', index.weights.frames(u)]);
    const frames = lengths.map(([, length]) => length);
    const [shortest, longest] = [Math.min(...frames), Math.max(...frames)];
    if (shortest < longest) {
      const detail = `${lengths.map(([what, length]) => `${what} have ${length}`).join(', ')} frames`;
      // A lattice cannot be trimmed.
      const cutsLattice = index.lattices && shortest < index.labels.frames(u);
      if (shortest === 0 || longest - shortest > tolerance || cutsLattice)
        return index.skip(u, lengthFault(shortest, longest), detail);
      index.findings.add('trimmed', index.keys.get(u), detail);
    }
    this.lengths[u] = shortest;
  }
}

function commonestWidth(store: FrameStore, utterances: number): number {
  const counts = new Map([[0, 0]]);
  for (let u = 0; u < utterances; u++) {
    if (store.frames(u) > 0) counts.set(store.width(u), (counts.get(store.width(u)) ?? 0) + 1);
  }
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}
