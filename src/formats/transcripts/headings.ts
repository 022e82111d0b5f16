// The columns of a table of transcripts, and the fields of a manifest.
import { headingOf, plainHeader } from '../tables/layout.ts';
import { unquoted } from './keyed-lines.ts';

/** The text as it was spoken comes before the text as it was written. */
const TEXT = [
  /^(normali[sz]ed(text|transcript(ion)?)|textnormali[sz]ed)$/,
  /^(text|transcript(ion)?s?|sentence|words|wrd)$/,
];
const NAME = [/file|path|^(audio|wav)$/, /recording|clip/, /./];
/** A title and a few remarks may stand above the header. */
const LEADING_LINES = 6;

export type TranscriptColumns = Partial<
  Record<'name' | 'text' | 'speaker' | 'start' | 'end' | 'duration' | 'label', number>
>;

export interface Header {
  /** Its place among the lines that are not blank. */
  readonly line: number;
  readonly separator: string;
  readonly cells: readonly string[];
  readonly places: TranscriptColumns;
}

export function transcriptColumns(headers: readonly string[]): TranscriptColumns {
  const [plain, headings] = [headers.map(plainHeader), headers.map(headingOf)];
  const first = (places: number[]): number | undefined => places.find((place) => place >= 0);
  const [start, end] = [headings.indexOf('start'), headings.indexOf('end')];
  return {
    name: first(NAME.map((name) => plain.findIndex((own, i) => headings[i] === 'key' && name.test(own)))),
    text: first(TEXT.map((text) => plain.findIndex((own) => text.test(own)))),
    speaker: first([headings.indexOf('speaker')]),
    label: first([headings.indexOf('label')]),
    // NeMo gives the start as an offset.
    start: first([start, plain.indexOf('offset')]),
    end: start < 0 ? undefined : first([end]),
    duration: first([headings.indexOf('duration')]),
  };
}

/** The header of a table that has a column of recordings and one of text. */
export function headerIn(lines: readonly string[]): Header | undefined {
  for (const [line, text] of lines.slice(0, LEADING_LINES).entries()) {
    const separator = ['\t', '|', ';', ','].find((own) => text.includes(own));
    const cells = separator ? text.split(separator).map((cell) => unquoted(cell.trim())) : [];
    const places = transcriptColumns(cells);
    if (places.name !== undefined && places.text !== undefined)
      return { line, separator: separator!, cells, places };
  }
  return undefined;
}
