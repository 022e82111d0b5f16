// Turns the transcripts of all sets into labels. A transcript's tokens are spread evenly over its frames, with blanks
// between, so that whatever counts, splits and buffers frame labels serves transcripts too.
import { carve } from '../../base/slab.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { readLexicon } from '../../formats/lexicon.ts';
import { type ClassTable, LabelFault } from '../class-table.ts';
import type { SetIndex } from '../index/set-index.ts';
import type { SetFiles } from '../set-files.ts';
import type { Classes } from '../types.ts';
import type { TextOptions } from './options.ts';
import { BOUNDARY, spellerOf, unitsOf, type Vocabulary } from './vocabulary.ts';
import { inCase, usualCase, wordsOf } from './words.ts';

/** What a network can be trained on in one utterance. */
export interface TranscriptLimits {
  /** Frames from one row of its scores to the next. */
  readonly stride: number;
  readonly tokens: number;
  readonly frames: number;
}

const NO_LIMITS: TranscriptLimits = { stride: 1, tokens: Infinity, frames: Infinity };

type Lexicon = Map<string, readonly string[]>;

export class Transcripts {
  /** With the letter case settled. */
  readonly options: TextOptions;
  readonly #classes: ClassTable;
  readonly #lexicon?: Lexicon;
  readonly #inherited?: Vocabulary;

  /** The first set settles the case. `inherited` is the vocabulary of the model in hand. */
  static async open(first: SetIndex, files: SetFiles, inherited?: Vocabulary): Promise<Transcripts> {
    const given = files.setting.frontEnd.text!;
    const options = { ...given, case: given.case ?? usualCase(first.transcripts.values()) };
    return new Transcripts(options, first.classes, await lexiconOf(files, options, inherited), inherited);
  }

  private constructor(options: TextOptions, classes: ClassTable, lexicon?: Lexicon, inherited?: Vocabulary) {
    [this.options, this.#classes, this.#lexicon, this.#inherited] = [options, classes, lexicon, inherited];
  }

  /**
   * Gives the set its labels and words. In a set that `isTrained` on, what cannot be learnt is skipped. Any other
   * keeps every utterance, as leaving out the hard ones would flatter the error rate.
   */
  async label(index: SetIndex, isTrained: boolean, limits = NO_LIMITS): Promise<void> {
    const lacking = new Map<string, number>();
    for (const [utterance, text] of index.transcripts) {
      const words = wordsOf(text, this.options);
      const frames = index.framesOf(utterance);
      index.transcripts.set(utterance, words.join(' '));
      try {
        if (text.includes('\uFFFD')) throw new LabelFault('bad-labels', 'its text is not UTF-8');
        if (isTrained) this.#requireTrainable(words, frames, limits, lacking);
        const spellings = words.map((word) => this.#spell(word));
        words.forEach((word, i) => spellings[i] || lacking.set(word, (lacking.get(word) ?? 0) + 1));
        const tokens = spellings
          .flatMap((own) => (own ? [BOUNDARY, ...own] : []))
          .slice(1, limits.tokens + 1);
        await index.labels.add(utterance, spreadOver(tokens, frames));
        if (!this.#lexicon && isTrained && /\p{N}/u.test(words.join('')))
          index.findings.add(
            'digits',
            index.keys.get(utterance),
            quote(words.find((word) => /\p{N}/u.test(word))!),
          );
      } catch (fault) {
        if (!(fault instanceof LabelFault)) throw fault;
        index.skip(utterance, fault.kind, fault.detail);
      }
    }
    for (const [word, count] of [...lacking].sort((a, b) => b[1] - a[1]))
      index.findings.add(
        this.#lexicon ? 'lacking-words' : 'lacking-letters',
        word,
        count > 1 ? `${count} times` : 'once',
      );
  }

  /** The words of these utterances, of the lexicon and of the model in hand, as far as the tokens can spell them. */
  vocabulary(index: SetIndex, utterances: Iterable<number>, classes: Classes): Vocabulary {
    const lexicon = this.#lexicon;
    const counts = new Map(this.#inherited?.words.map((word, i) => [word, this.#inherited!.counts[i]]));
    for (const word of lexicon?.keys() ?? []) counts.set(word, counts.get(word) ?? 0);
    for (const utterance of utterances)
      for (const word of index.wordsOf(utterance)) counts.set(word, (counts.get(word) ?? 0) + 1);
    const of = (words: string[]): Vocabulary => ({
      units: lexicon ? 'phones' : 'letters',
      words,
      counts: words.map((word) => counts.get(word)!),
      ...(lexicon && { pronunciations: words.map((word) => lexicon.get(word) ?? []) }),
    });
    const all = [...counts.keys()].sort();
    const spell = spellerOf(of(all), classes);
    return of(all.filter((word) => spell(word).length > 0));
  }

  /** It goes by names, so that an utterance which is skipped adds no token to the alphabet. */
  #requireTrainable(
    words: string[],
    frames: number,
    limits: TranscriptLimits,
    lacking: Map<string, number>,
  ): void {
    const spellings = words.map((word) => unitsOf(word, this.#lexicon).at(0));
    const unknown = words.filter((_, i) => !spellings[i]);
    for (const word of unknown) lacking.set(word, (lacking.get(word) ?? 0) + 1);
    if (unknown.length > 0) throw new LabelFault('not-in-lexicon', quote(unknown[0]));
    const units = spellings.flatMap((own) => [' ', ...own!]).slice(1);
    if (units.length > limits.tokens || frames > limits.frames) {
      const sizes = `${frames} frames and ${units.length} tokens`;
      throw new LabelFault(
        'too-long',
        `it has ${sizes}; the limits are ${limits.frames} and ${limits.tokens}`,
      );
    }
    // A blank must stand between two equal tokens.
    const needed = units.length + units.filter((unit, i) => unit === units[i - 1]).length;
    const rows = Math.ceil(frames / limits.stride);
    if (needed > rows)
      throw new LabelFault('too-short', `its text needs ${needed} rows of scores, and it has ${rows}`);
  }

  #spell(word: string): number[] | undefined {
    const tokens = unitsOf(word, this.#lexicon)
      .at(0)
      ?.map((unit) => this.#classes.tokenOf(unit));
    return tokens?.every((token) => token !== undefined) ? tokens : undefined;
  }
}

/** A frame for each token, in order. Tokens beyond the number of frames are dropped. */
export function spreadOver(tokens: ArrayLike<number>, frames: number): Int32Array {
  const labels = carve(Int32Array, frames);
  const count = Math.min(tokens.length, frames);
  for (let i = 0; i < count; i++) labels[Math.floor(((i + 0.5) * frames) / count)] = tokens[i];
  return labels;
}

/** An entry that is spelt just as the word is comes before one, such as "a.", that only normalising makes so. */
async function lexiconOf(
  files: SetFiles,
  options: TextOptions,
  inherited?: Vocabulary,
): Promise<Lexicon | undefined> {
  const [exact, loose] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for await (const file of files.each('lexicon')) {
    for await (const { word, phones } of readLexicon(file)) {
      const [own, ...more] = wordsOf(word, options);
      if (own === undefined || more.length > 0) continue;
      const entries = own === inCase(word.normalize(options.unicode), options) ? exact : loose;
      if (!entries.get(own)?.includes(phones)) entries.set(own, [...(entries.get(own) ?? []), phones]);
    }
  }
  const old = inherited?.pronunciations?.map((phones, i) => [inherited.words[i], phones] as const);
  return old || files.listed('lexicon').length > 0
    ? new Map([...(old ?? []), ...loose, ...exact])
    : undefined;
}
