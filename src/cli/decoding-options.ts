// The flags that say how a recogniser's words are found.
import type { Command } from 'commander';
import type { FileHost } from '../base/host.ts';
import { SEARCH_DEFAULTS } from '../decoding/beam-search.ts';
import type { Model } from '../inference/model.ts';
import { type Decoding, decodingFor } from '../inference/transcribe.ts';
import { withSlashes } from '../node/specifiers.ts';
import { realNumber, refuseIdle, wholeNumber } from './options.ts';
import { log } from './status.ts';

export interface DecodingFlags {
  readonly lm?: string;
  readonly openVocabulary?: boolean;
  readonly greedy?: boolean;
  readonly beam?: number;
  readonly lmWeight?: number;
  readonly wordPenalty?: number;
}

const FLAGS: Record<keyof DecodingFlags, string> = {
  lm: '--lm',
  openVocabulary: '--open-vocabulary',
  beam: '--beam',
  lmWeight: '--lm-weight',
  wordPenalty: '--word-penalty',
  greedy: '--greedy',
};

export function addDecodingOptions(command: Command): Command {
  const { beam, lmWeight, wordPenalty } = SEARCH_DEFAULTS;
  return command
    .optionsGroup('Decoding:')
    .option('--lm <file>', 'an ARPA language model, whose words join the vocabulary')
    .option('--open-vocabulary', 'spell out words that the vocabulary lacks')
    .option('--greedy', 'take the likeliest token at each time, with no vocabulary')
    .option('--beam <n>', `hypotheses to keep (default: ${beam})`, wholeNumber(1, 10_000))
    .option(
      '--lm-weight <x>',
      `of the language model or the word counts (default: ${lmWeight})`,
      realNumber(0, 100),
    )
    .option('--word-penalty <x>', `more gives fewer words (default: ${wordPenalty})`, realNumber(-100, 100));
}

/** `reason` follows "has no effect". */
export function refuseDecodingFlags(flags: DecodingFlags, reason: string): void {
  for (const [name, flag] of Object.entries(FLAGS))
    refuseIdle(flag, flags[name as keyof DecodingFlags] !== undefined, reason);
}

export async function decodingOf(model: Model, flags: DecodingFlags, host: FileHost): Promise<Decoding> {
  const { greedy, lm, openVocabulary, beam, lmWeight, wordPenalty } = flags;
  if (greedy) refuseDecodingFlags({ ...flags, greedy: undefined }, 'with --greedy');
  const options = { greedy, lm: lm && withSlashes(lm), openVocabulary, beam, lmWeight, wordPenalty };
  const decoding = await decodingFor(model, options, host);
  decoding.notes.forEach((note) => log(note));
  return decoding;
}
