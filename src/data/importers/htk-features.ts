import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { getOrInsert } from '../../base/lists.ts';
import {
  type HtkHeader,
  readHtkFrames,
  readHtkHeader,
  TICKS_PER_SECOND,
} from '../../formats/htk/features.ts';
import { parseKind } from '../../formats/htk/kind.ts';
import type { HtkListEntry } from '../../formats/htk/list.ts';
import { type DeferredReader, type InputFile, type Intake } from '../importer.ts';
import { type Conversion, convert, planConversion } from './htk-conversion.ts';
import { type HtkOptions, htkSchema } from './options.ts';
import type { Part } from './origins.ts';

interface Utterance {
  readonly source: ByteSource;
  readonly header: HtkHeader;
  readonly plan: Conversion;
  readonly start: number;
  readonly end: number;
}

/** The HTK files of one list or folder. They are read where they lie, since their edges depend on the context. */
export class HtkFeatures {
  readonly #windows: number[];
  readonly #utterances: Utterance[] = [];
  readonly #plans = new Map<string, Conversion>();
  #target?: number;

  constructor({ targetKind, deltaWindow, accWindow, thirdWindow }: HtkOptions = htkSchema.parse({})) {
    this.#windows = [deltaWindow, accWindow, thirdWindow];
    this.#target = targetKind === undefined ? undefined : parseKind(targetKind);
  }

  async add(key: string, file: InputFile, intake: Intake, segment?: HtkListEntry['segment']): Promise<Part> {
    const header = await readHtkHeader(file);
    const { start, end } = segment ?? { start: 0, end: header.frames };
    if (end > header.frames) {
      throw new UserError(
        `${file.name} has ${header.frames} frames, so it has no segment [${start},${end - 1}]. ` +
          'Frames count from 0, and both ends are included.',
      );
    }
    const plan = this.#planFor(file.name, header);
    const id = this.#utterances.push({ source: file.source, header, plan, start, end }) - 1;
    const features = { rows: end - start, cols: plan.width, reader: this.#read, id };
    await intake.addFeatures(key, features, { period: header.period / TICKS_PER_SECOND });
    return { key, frames: end - start };
  }

  #planFor(name: string, { kind, width }: HtkHeader): Conversion {
    const target = (this.#target ??= kind);
    return getOrInsert(this.#plans, `${kind} ${width}`, () => planConversion(name, kind, width, target));
  }

  /** The context of a segment is the file's own frames for as long as there are any. */
  readonly #read: DeferredReader = async (id, { left, right }) => {
    const { source, header, plan, start, end } = this.#utterances[id];
    const [first, last] = [Math.max(0, start - left), Math.min(header.frames, end + right)];
    const stored = await readHtkFrames(source, header, first, last);
    return convert(stored, [left - (start - first), right - (last - end)], plan, this.#windows);
  };
}
