import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { readLines } from '../../formats/lines.ts';
import { Columns } from '../index/columns.ts';
import { Keys } from '../index/keys.ts';

/** Visits the pairs of utterance and speaker in an `utt2spk` file. */
export async function readSpeakers(
  file: ByteSource,
  visit: (key: string, speaker: string) => void,
): Promise<void> {
  const [keys, speakers, seen] = [new Keys(), new Keys(), new Columns({ speaker: Int32Array })];
  for await (const { text, number } of readLines(file)) {
    if (text.startsWith('# ')) continue;
    const fault = (what: string): UserError => new UserError(`${file.name}, line ${number}: ${what}`);
    const pair = /^(\S+?)[,;]?\s+(\S+)$/.exec(text) ?? /^([^\s,;]+)[,;]([^\s,;]+)$/.exec(text);
    if (!pair)
      throw fault('expected an utterance and its speaker, one word each. Give utt2spk, not spk2utt.');
    const [, key, speaker] = pair;
    const [utterance, own] = [keys.add(key), speakers.add(speaker) + 1];
    if ((seen.get(utterance, 'speaker') || own) !== own)
      throw fault(`${quote(key)} has had another speaker before. Remove one of its lines.`);
    seen.set(utterance, { speaker: own });
    visit(key, speaker);
  }
}
