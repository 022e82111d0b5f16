// Script (scp) files: lines of a key and where its value lies.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { decodedBy } from '../audio/commands.ts';
import { placed } from '../byte-reader.ts';
import { UTTERANCE_ENDINGS } from '../endings.ts';
import { readLines } from '../lines.ts';
import { decodeText } from '../text.ts';
import { quote } from './basic.ts';
import type { Block } from './matrix-types.ts';

/** Kaldi forgives a row range that ends this far past the matrix, as segment times are rounded. */
const MAX_OVERSHOOT = 3;

/** A command, a path with an offset, one word that has a folder or an ending, or several with a data file's ending. */
const LOCATION = new RegExp(
  String.raw`\|$|:\d+(\[.*\])?"?$|^\S*([/\\]\S*|\.[a-z]\w*(\[.*\])?)$|\.(${UTTERANCE_ENDINGS}|ark|mat|vec|txt|gz)(\[.*\])?"?$`,
  'i',
);

/** First and last, both included. */
type Range = readonly [number, number];

export interface ScriptEntry {
  readonly key: string;
  readonly path: string;
  readonly offset: number;
  readonly rows?: Range;
  readonly cols?: Range;
  /** Of a recording, from 0. */
  readonly channel?: number;
  readonly line: number;
}

export async function* readScript(source: ByteSource): AsyncGenerator<ScriptEntry, void> {
  for await (const { text, number } of readLines(source)) {
    try {
      yield parseLine(text, number);
    } catch (error) {
      throw placed(error, `${source.name}, line ${number}`);
    }
  }
}

/** Whether the first line reads as a key and a location, and not as an entry of a text archive. */
export function isScript(head: Uint8Array): boolean {
  const [line] = decodeText(head)
    .trimStart()
    .split(/[\r\n]/, 1);
  const location = /^\S+\s+([^\s[<].*?)\s*$/.exec(line)?.[1];
  return location !== undefined && !/[^\t -\ufffc]/.test(line) && LOCATION.test(location);
}

/** Whether a line has a recording's path inside a command that need not be run. */
export function isDecodingLine(line: string): boolean {
  return line.endsWith('|') && decodedBy(line.replace(/^\S+\s+/, '')) !== undefined;
}

export function commandRefusal(command: string): UserError {
  return new UserError(
    `${quote(command)} is a command, and commands are never run. Run it yourself and give the file that it writes ` +
      '(for a list: copy-feats scp:LIST ark:FILE), or pipe its output to "-". Gzipped files can be given as they are.',
  );
}

/** The part of a matrix that an entry's ranges select. */
export function blockOf(entry: ScriptEntry, size: { rows: number; cols: number }): Block {
  const [firstRow, lastRow] = entry.rows ?? [0, size.rows - 1];
  const [firstCol, lastCol] = entry.cols ?? [0, size.cols - 1];
  if ((entry.rows && firstRow >= size.rows) || lastRow >= size.rows + MAX_OVERSHOOT || lastCol >= size.cols) {
    throw new UserError(
      `the range [${firstRow}:${lastRow},${firstCol}:${lastCol}] lies outside the matrix of ${size.rows} by ${size.cols}. ` +
        'Ranges count from 0 and include both ends.',
    );
  }
  return {
    firstRow,
    rows: Math.min(lastRow + 1, size.rows) - firstRow,
    firstCol,
    cols: lastCol + 1 - firstCol,
  };
}

function parseLine(text: string, line: number): ScriptEntry {
  const [, key, written] = /^(\S+)\s*(.*)$/s.exec(text)!;
  if (!written) throw new UserError(`the key ${quote(key)} has no location after it.`);
  const audio = written.endsWith('|') && decodedBy(written);
  if (audio) return { key, ...audio, offset: 0, line };
  const location = written.replace(/^(["'])(.+)\1$/, '$2');
  if (location.endsWith('|')) throw commandRefusal(location);
  const bracket = location.endsWith(']') ? location.lastIndexOf('[') : -1;
  const [rows, cols] = bracket < 0 ? [] : parseRanges(location.slice(bracket + 1, -1));
  const place = bracket < 0 ? location : location.slice(0, bracket);
  const offset = /:(\d+)$/.exec(place);
  return { key, path: place.slice(0, offset?.index), offset: Number(offset?.[1] ?? 0), rows, cols, line };
}

function parseRanges(text: string): (Range | undefined)[] {
  return text.split(',').map((part, index) => {
    const ends = /^\s*(?:(\d+):(\d+)|:)\s*$/.exec(part);
    if (!ends || index > 1 || Number(ends[1]) > Number(ends[2])) {
      throw new UserError(
        `${quote(`[${text}]`)} is not a range. Write [first:last] or [first:last,first:last].`,
      );
    }
    return ends[1] === undefined ? undefined : [Number(ends[1]), Number(ends[2])];
  });
}
