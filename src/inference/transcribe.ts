// A recogniser applied to recordings.
import type { Backend } from '../backends/backend.ts';
import type { FileHost } from '../base/host.ts';
import { firstFew, formatCount } from '../base/units.ts';
import { InputFiles } from '../data/files/input-files.ts';
import type { Setting } from '../data/set-files.ts';
import { BeamSearch, type SearchSettings } from '../decoding/beam-search.ts';
import type { Decoder, Word } from '../decoding/decoder.ts';
import { GreedyDecoder } from '../decoding/greedy.ts';
import { Lexicon, requireLetters } from '../decoding/lexicon.ts';
import { grammarOf, type NgramGrammar } from '../decoding/ngram-grammar.ts';
import { Ngrams } from '../decoding/ngrams.ts';
import type { Transcript } from '../formats/transcripts/write.ts';
import { forward } from './forward.ts';
import { type Model, vocabularyOf } from './model.ts';

export interface DecodingOptions extends Partial<SearchSettings> {
  readonly greedy?: boolean;
  /** The path of an ARPA file. */
  readonly lm?: string;
}

/** One way to find a model's words. */
export interface Decoding {
  /** For one utterance, whose rows of scores lie `period` seconds apart. */
  decoder(period: number): Decoder;
  /** What the user should know of how the language model fits. */
  readonly notes: readonly string[];
}

export async function decodingFor(model: Model, options: DecodingOptions, host: FileHost): Promise<Decoding> {
  const { classes, frontEnd } = model;
  const vocabulary = vocabularyOf(model);
  const { greedy, lm, ...settings } = options;
  if (settings.openVocabulary) requireLetters(vocabulary);
  const recogniser = { vocabulary, classes };
  const grammar =
    lm === undefined ? undefined : grammarOf(await readNgrams(lm, host), recogniser, frontEnd.text!);
  const lexicon = new Lexicon(recogniser, grammar);
  return {
    decoder: (period) =>
      greedy
        ? new GreedyDecoder((tokens) => lexicon.nameOf(tokens), period)
        : new BeamSearch(lexicon, period, settings),
    notes: grammar ? notesOn(grammar) : [],
  };
}

/** Visits each recording of the setting's test set, in order. A long one is decoded in pieces like those of training. */
export async function transcribe(
  model: Model,
  decoding: Decoding,
  setting: Setting,
  host: FileHost,
  backend: Backend,
  visit: (transcript: Transcript) => Promise<void> | void,
): Promise<void> {
  let open: (Transcript & { words: Word[] }) | undefined;
  await forward(
    model,
    'scores',
    { ...setting, cutsAtPauses: true },
    host,
    backend,
    async (name, blocks, { period, place }) => {
      // Only a table's keys can have spaces of their own, and there each stands for a whole recording.
      const [key, piece] = name === place.recording ? [name] : name.split(' ');
      if (open && open.key !== key) await visit(open);
      const [offset, duration] = piece ? [place.start, place.recordingEnd] : [0, place.end - place.start];
      if (open?.key !== key) open = { key, duration, words: [] };
      const decoder = decoding.decoder(period);
      for await (const block of blocks) decoder.push(block);
      for (const word of decoder.finish())
        open.words.push({ ...word, start: offset + word.start, end: offset + word.end });
    },
  );
  if (open) await visit(open);
}

async function readNgrams(path: string, host: FileHost): Promise<Ngrams> {
  const inputs = new InputFiles(host, []);
  try {
    return await Ngrams.read(await inputs.open(path));
  } finally {
    await inputs.close();
  }
}

function notesOn({ lacking, hasUnknown, unspellable }: NgramGrammar): string[] {
  const list = (words: readonly string[]): string => `${formatCount(words.length)} (${firstFew(words, 5)})`;
  const fate = hasUnknown ? 'They count as its <unk>.' : 'It has no <unk>, so they are left out.';
  return [
    ...(unspellable.length > 0
      ? [`Words of the language model that cannot be spelt: ${list(unspellable)}.`]
      : []),
    ...(lacking.length > 0 ? [`Words that the language model lacks: ${list(lacking)}. ${fate}`] : []),
  ];
}
