import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { allLines, badLine, detached, type Line, readLines } from '../lines.ts';
import { parseTime, type TimedLabel, timedLabel } from '../spans.ts';
import { TICKS_PER_SECOND } from './features.ts';

/** One utterance of a master label file, with times in seconds. */
export interface LabelRecord {
  /** A path or a pattern, without its quotes. */
  readonly name: string;
  /** Parsed when asked for, since one file often serves several sets. */
  labels(): TimedLabel[];
  /** In place of labels: the folder that holds a label file for each utterance, `deep` if in folders like theirs. */
  readonly search?: { readonly folder: string; readonly deep: boolean };
}

const SEARCH = /^("[^"]+"|[^\s"]+)\s*([-=])>\s*"?([^"]+)"?$/;
const HVITE_STATE = /^s\d+$/;

export async function* readMlf(source: ByteSource): AsyncGenerator<LabelRecord, void> {
  let name: string | undefined;
  let lines: Line[] = [];
  for await (const line of readLines(source)) {
    const { text } = line;
    if (text.startsWith('#')) continue;
    const [, pattern, arrow, folder] = (name === undefined && SEARCH.exec(text)) || [];
    if (pattern) {
      const search = { folder, deep: arrow === '=' };
      yield { name: nameIn(source, { ...line, text: pattern }), labels: () => [], search };
    } else if (name === undefined) name = nameIn(source, line);
    else if (text.startsWith('"')) throw badLine(source, line.number, 'a line with "." before this record');
    else if (text !== '.') lines.push(line);
    else {
      yield recordOf(source, name, lines);
      [name, lines] = [undefined, []];
    }
  }
  if (name !== undefined) yield recordOf(source, name, lines);
}

function recordOf(source: ByteSource, name: string, lines: Line[]): LabelRecord {
  return { name, labels: () => labelsIn(source, lines) };
}

/** A label file for one utterance. */
export async function readLab(source: ByteSource): Promise<TimedLabel[]> {
  return labelsIn(
    source,
    (await allLines(source)).filter(({ text }) => !text.startsWith('#')),
  );
}

function nameIn(source: ByteSource, { text, number }: Line): string {
  // Without quotes, only its ending tells a name with spaces from a label.
  const [, quoted, single, bare] = /^(?:"([^"]+)"|'([^']+)'|([^\s"]+|[^"]+\.(?:lab|rec)))$/.exec(text) ?? [];
  const name = quoted ?? single ?? bare;
  if (name === undefined) throw badLine(source, number, 'the name of a record, such as "*/a.lab"');
  return detached(name.replaceAll('\\', '/'));
}

/** HVite calls a state just `s2`, and names its phone after the score where that begins: they give `th_s2`. */
function labelsIn(source: ByteSource, lines: Line[]): TimedLabel[] {
  let phone: string | undefined;
  return lines.map(({ text, number }) => {
    if (text === '///') {
      throw new UserError(`${source.name}, line ${number}: /// starts an alternative. Keep only the first.`);
    }
    const [start, end, word = '', ...rest] = text.split(/\s+/);
    let name = word.replace(/^"(.+)"$/, '$1');
    if (HVITE_STATE.test(name)) {
      phone = (Number.isNaN(Number(rest[0])) ? rest[0] : rest[1]) ?? phone;
      if (phone) name = `${phone}_${name}`;
    }
    const label = timedLabel(parseTime(start) / TICKS_PER_SECOND, parseTime(end) / TICKS_PER_SECOND, name);
    if (label) return label;
    throw badLine(source, number, 'a start, a later end and a name (HVite -a adds the times)');
  });
}
