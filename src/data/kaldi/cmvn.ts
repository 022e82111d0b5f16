import { UserError } from '../../base/errors.ts';
import { withRoom } from '../../base/room.ts';
import { isSingleObject, readObject } from '../../formats/kaldi/archive.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { type CmvnStatistics, readCmvnStatistics } from '../../formats/kaldi/cmvn.ts';
import { Keys } from '../index/keys.ts';
import type { SetFiles } from '../set-files.ts';
import { readTable } from './table.ts';

/** The key of statistics that serve every utterance. No table can hold it. */
const GLOBAL = '';

/** The CMVN statistics of a set, as a mean and a scale for each column. */
export class CmvnTable {
  width = 0;
  #keys = new Keys();
  #values = new Float64Array(0);

  /** Nothing if the front end has no CMVN. */
  static async read(files: SetFiles): Promise<CmvnTable | undefined> {
    const { cmvn } = files.setting.frontEnd;
    if (cmvn === 'none') return undefined;
    const table = new CmvnTable();
    for await (const file of files.each('cmvn')) {
      const entries = isSingleObject(file.head)
        ? [{ key: GLOBAL, value: await readObject(file, readCmvnStatistics) }]
        : readTable(file, files.inputs, readCmvnStatistics);
      for await (const { key, value } of entries) table.#add(file.name, key, value, cmvn === 'mean-variance');
    }
    if (table.#keys.size > 0) return table;
    throw new UserError(
      `The front end applies CMVN, but the ${files.set} set has no statistics. Give those of its features, as ` +
        `compute-cmvn-stats makes them, as “cmvn”, and its utt2spk if they are by speaker.`,
    );
  }

  /** The statistics of the utterance itself, or else of its speaker, or else of everyone; −1 if there are none. */
  find(key: string, speaker: string | undefined): number {
    return [key, speaker ?? key, GLOBAL].map((name) => this.#keys.find(name)).find((row) => row >= 0) ?? -1;
  }

  /** Normalises frames in place with the statistics that `find` gave. */
  apply(row: number, frames: Float32Array): void {
    const { width } = this;
    const values = this.#values.subarray(2 * row * width, 2 * (row + 1) * width);
    for (let start = 0; start < frames.length; start += width) {
      for (let i = 0; i < width; i++) frames[start + i] = (frames[start + i] - values[i]) * values[width + i];
    }
  }

  requireWidth(width: number, what: string): void {
    if (width === this.width) return;
    throw new UserError(
      `The CMVN statistics are for ${this.width} columns, but ${what} ${width}. Give the features that they were ` +
        'made from; features that are normalised already need no CMVN.',
    );
  }

  #add(file: string, key: string, { mean, variance }: CmvnStatistics, scaled: boolean): void {
    this.width ||= mean.length;
    this.requireWidth(mean.length, `${quote(key)} in ${file} has`);
    const values = [...mean, ...variance.map((v) => (scaled ? v ** -0.5 : 1))];
    const known = this.#keys.size;
    const start = this.#keys.add(key) * values.length;
    if (this.#keys.size === known && values.some((value, i) => value !== this.#values[start + i])) {
      throw new UserError(
        `${file} has other CMVN statistics for ${quote(key || 'all')} than came before. Keep one of them.`,
      );
    }
    this.#values = withRoom(this.#values, start + values.length);
    this.#values.set(values, start);
  }
}
