import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { readLines, requireUtf8 } from '../../formats/lines.ts';
import { Columns } from '../index/columns.ts';
import { Keys } from '../index/keys.ts';

type Visit = (key: string, value: string) => void;

/** Visits the pairs of utterance and speaker in an `utt2spk` file. */
export function readSpeakers(file: ByteSource, visit: Visit): Promise<void> {
  return readPairs(file, 'speaker', 'Give utt2spk, not spk2utt.', visit);
}

/** Visits the pairs in an `utt2uniq` file: an utterance, and the one that it is a copy of. */
export function readOriginals(file: ByteSource, visit: Visit): Promise<void> {
  return readPairs(file, 'original', 'Give utt2uniq as Kaldi writes it.', visit);
}

async function readPairs(file: ByteSource, noun: string, remedy: string, visit: Visit): Promise<void> {
  const [keys, values, seen] = [new Keys(), new Keys(), new Columns({ value: Int32Array })];
  for await (const { text, number } of readLines(file)) {
    if (text.startsWith('# ')) continue;
    const fault = (what: string): UserError => new UserError(`${file.name}, line ${number}: ${what}`);
    requireUtf8(file, number, text);
    const pair = /^(\S+?)[,;]?\s+(\S+)$/.exec(text) ?? /^([^\s,;]+)[,;]([^\s,;]+)$/.exec(text);
    if (!pair) throw fault(`expected an utterance and its ${noun}, one word each. ${remedy}`);
    const [, key, value] = pair;
    const [utterance, own] = [keys.add(key), values.add(value) + 1];
    if ((seen.get(utterance, 'value') || own) !== own)
      throw fault(`${quote(key)} has had another ${noun} before. Remove one of its lines.`);
    seen.set(utterance, { value: own });
    visit(key, value);
  }
  if (keys.size === 0) throw new UserError(`${file.name} names no ${noun}s. Make it again, or remove it.`);
}
