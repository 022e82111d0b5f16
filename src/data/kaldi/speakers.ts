import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { readLines } from '../../formats/lines.ts';

/** The pairs of utterance and speaker in `utt2spk` files. */
export async function* readSpeakers(files: readonly ByteSource[]): AsyncGenerator<string[], void> {
  for (const file of files) {
    for await (const { text, number } of readLines(file)) {
      const fields = text.split(/\s+/, 3);
      if (fields.length === 2) yield fields;
      else
        throw new UserError(
          `${file.name}, line ${number}: expected an utterance and its speaker. Give utt2spk, not spk2utt.`,
        );
    }
  }
}
