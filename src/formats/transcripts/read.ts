// Transcripts as corpora keep them: keyed lines, tables with a header, and the manifests of NeMo and lhotse.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { decodedBy } from '../audio/commands.ts';
import { commandRefusal } from '../kaldi/script.ts';
import { badLine, type Line, readLines, requireUtf8 } from '../lines.ts';
import { parseTime } from '../spans.ts';
import { eachRow } from '../tables/csv.ts';
import { type Header, headerIn, type TranscriptColumns, transcriptColumns } from './headings.ts';
import { formOf, parseLine, REMARK, unquoted } from './keyed-lines.ts';
import type { TranscriptEntry } from './entry.ts';

/** They are held whole. */
const MAX_TRANSCRIPTS = 2 ** 22;
const LEADING_LINES = 50;

type Fields = Record<string, unknown>;
/** Returns whether more are wanted. */
type Visit = (transcript: TranscriptEntry, line: number) => boolean;

/** The first `most` of them, or all. */
export async function readTranscripts(source: ByteSource, most = Infinity): Promise<TranscriptEntry[]> {
  const transcripts: TranscriptEntry[] = [];
  const visit: Visit = (transcript, line) => {
    const { name, text = '', start = 0, end = Infinity } = transcript;
    requireUtf8(source, line, name + text);
    if (!name) throw badLine(source, line, 'the name of a recording');
    if (!(start <= end)) throw badLine(source, line, 'a start, and a later end or a duration, in seconds');
    if (transcripts.length === MAX_TRANSCRIPTS)
      throw new UserError(
        `${source.name} has more than the limit of ${MAX_TRANSCRIPTS} utterances. Split it.`,
      );
    return transcripts.push(transcript) < most;
  };
  const leading: string[] = [];
  for await (const { text } of readLines(source)) if (leading.push(text) === LEADING_LINES) break;
  const isJson = /^\{\s*"/.test(leading[0] ?? '');
  const header = isJson ? undefined : headerIn(leading);
  if (header) await eachInTable(source, header, visit);
  else {
    const parse = isJson ? objectParser(source) : lineParser(source, leading);
    for await (const line of readLines(source))
      if (!parse(line).every((transcript) => visit(transcript, line.number))) break;
  }
  return transcripts;
}

function lineParser(source: ByteSource, leading: readonly string[]): (line: Line) => TranscriptEntry[] {
  const form = formOf(leading.filter((line) => !REMARK.test(line)));
  let count = 0;
  return ({ text, number }) => {
    if (REMARK.test(text) || /^[,|]+$/.test(text)) return [];
    const transcript = parseLine(text, form);
    // The first line may be a title.
    if (count++ > 0 && !transcript)
      throw badLine(source, number, 'a recording and its text, as on the other lines');
    return transcript ? [transcript] : [];
  };
}

/** Common Voice and LJSpeech quote nothing, so between tabs or pipes a quotation mark that opens a cell may never close. */
async function eachInTable(source: ByteSource, header: Header, visit: Visit): Promise<void> {
  const { separator, places } = header;
  let started = false;
  const take = ({ cells, line }: { cells: string[]; line: number }): boolean => {
    const isHeader = header.cells.every((cell, i) => !cell || cell === cells[i]);
    started ||= isHeader;
    if (!started || isHeader || !cells.some(Boolean) || (cells.length === 1 && REMARK.test(cells[0])))
      return true;
    if (cells.slice(header.cells.length).some(Boolean))
      throw badLine(
        source,
        line,
        `${header.cells.length} cells, with quotes round a text that has a "${separator}"`,
      );
    return visit(transcriptOf(cells, places), line);
  };
  if (separator === ',' || separator === ';') return eachRow(source, take, separator);
  for await (const line of readLines(source, true)) {
    const cells = line.text.split(separator).map((cell) => unquoted(cell.trim()));
    if (!take({ cells, line: line.number })) return;
  }
}

function transcriptOf(cells: readonly unknown[], places: TranscriptColumns): TranscriptEntry {
  const cell = (use: keyof TranscriptColumns): string => {
    const value = cells[places[use] ?? -1];
    // Hugging Face nests a recording's path.
    return String((value as Fields | undefined)?.path ?? value ?? '').trim();
  };
  const start = cell('start') ? parseTime(cell('start')) : undefined;
  const duration = cell('duration') ? parseTime(cell('duration')) : Infinity;
  return {
    name: cell('name'),
    text: places.text === undefined ? undefined : cell('text'),
    speaker: cell('speaker') || undefined,
    start,
    end: start === undefined ? undefined : cell('end') ? parseTime(cell('end')) : start + duration,
  };
}

function objectParser(source: ByteSource): (line: Line) => TranscriptEntry[] {
  let known: { readonly fields: string; readonly places: TranscriptColumns } | undefined;
  const parse = (fields: Fields): TranscriptEntry[] => {
    if (fields.supervisions) return fromCut(fields);
    if (fields.sources) return [{ ...fileOf(fields), key: String(fields.id) }];
    const names = Object.keys(fields);
    if (known?.fields !== names.join()) known = { fields: names.join(), places: transcriptColumns(names) };
    const transcript = transcriptOf(Object.values(fields), known.places);
    return [
      fields.recording_id
        ? { ...transcript, key: String(fields.id), channel: channelOf(fields) }
        : transcript,
    ];
  };
  return ({ text, number }) => {
    try {
      return parse(JSON.parse(text));
    } catch (error) {
      if (error instanceof UserError) throw new UserError(`${source.name}, line ${number}: ${error.message}`);
      throw badLine(source, number, 'one JSON object that names a recording');
    }
  };
}

/** A supervision's times count from the start of its cut. */
function fromCut(cut: Fields): TranscriptEntry[] {
  const file = fileOf(cut.recording as Fields);
  return (cut.supervisions as Fields[]).map((supervision) => {
    const start = Math.max(0, Number(cut.start) + Number(supervision.start));
    return {
      name: file.name,
      key: String(supervision.id),
      text: String(supervision.text ?? '').trim(),
      speaker: supervision.speaker ? String(supervision.speaker) : undefined,
      channel: file.channel ?? channelOf(supervision),
      start,
      end: start + Number(supervision.duration),
    };
  });
}

/** Of one of lhotse's recordings. */
function fileOf({ sources, transforms }: Fields): Pick<TranscriptEntry, 'name' | 'channel'> {
  const [{ type, source }, other] = sources as { type: string; source: string }[];
  if (other) throw new UserError('the recording lies in several files. Save it as one.');
  if ((transforms as Fields[] | undefined)?.some(({ name }) => name === 'Speed' || name === 'Tempo'))
    throw new UserError(
      'its times are those of a copy at another speed. Give the manifest from before augmentation.',
    );
  if (type !== 'command') return { name: source };
  const file = decodedBy(source);
  if (!file) throw commandRefusal(source);
  return { name: file.path, channel: file.channel };
}

function channelOf({ channel }: Fields): number | undefined {
  return typeof channel === 'number' ? channel : undefined;
}
