import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { readLines } from '../lines.ts';

export interface HtkListEntry {
  /** What labels are looked up by. */
  readonly logical: string;
  readonly path: string;
  /** Frames of the file, with `end` not included. */
  readonly segment?: { readonly start: number; readonly end: number };
  readonly line: number;
}

const ENTRY = /^(?:([^=[]+)=)?([^[{]+)(?:\[\s*(\d+)\s*,\s*(\d+)\s*\])?(?:\{[^}]*\})?$/;
const ENTRY_END = /(\.[a-z]\w*|["}]|\d\s*\])$/i;

/** Entries are `path`, `logical=path` or `logical=path[first,last]`, split by white space. */
export async function* readHtkList(source: ByteSource): AsyncGenerator<HtkListEntry, void> {
  for await (const { text, number } of readLines(source)) {
    for (const word of entriesIn(text)) {
      const entry = word.replaceAll('"', '').replaceAll('\\', '/');
      const [, logical, path, first, last] = ENTRY.exec(entry) ?? [];
      if (!path || Number(first) > Number(last)) {
        throw new UserError(
          `${source.name}, line ${number}: "${entry}" is not an entry of an HTK list. ` +
            'Write path, name=path or name=path[first,last], with first not after last.',
        );
      }
      const segment = first ? { start: Number(first), end: Number(last) + 1 } : undefined;
      yield { logical: logical ?? path, path, segment, line: number };
    }
  }
}

/** HTK wants quotes round a path with spaces. Without them, an entry runs on to the next word with a file's ending. */
function entriesIn(line: string): string[] {
  const words = [...line.matchAll(/(?:"[^"]*"|\[[^\]]*\]|\S)+/g)];
  if (!ENTRY_END.test(line)) return words.map(([word]) => word);
  let start = 0;
  return words
    .filter(([word]) => ENTRY_END.test(word))
    .map(({ 0: word, index }) => line.slice(start, (start = index + word.length)).trim());
}
