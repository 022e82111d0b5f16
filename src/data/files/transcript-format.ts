// Tells transcripts, manifests, lexicons and language models from other text.
import { AUDIO_ENDINGS, namesAudio } from '../../formats/endings.ts';
import { headingOf } from '../../formats/tables/layout.ts';
import { headerIn, transcriptColumns } from '../../formats/transcripts/headings.ts';
import { formOf, parseLine, REMARK } from '../../formats/transcripts/keyed-lines.ts';
import { areRuns, areSentences } from '../../formats/transcripts/entry.ts';
import { setHint } from '../drop/set-hint.ts';
import type { Format } from './format.ts';
import { baseName, endingOf, isNote } from './paths.ts';

const AUDIO_CELL = new RegExp(String.raw`\.(${AUDIO_ENDINGS})\s*("|[\t|;,]|$)`, 'i');
const TRANSCRIPTS_NAME = /^text$|\.trans\.txt$|transcript|\.trn$|^txt\.done\.data$/i;
const LEXICON_NAME = /lexicon(?!.*\.(fst|int)$)|^cmudict|\.dict?$/i;
const KEYED_ENDINGS = ['', '.txt', '.csv', '.tsv', '.psv'];
/** A table with more columns of its own than this, and no recordings, may have features. */
const SPARE_COLUMNS = 1;

/** `lines` are the first few that are not blank. */
export function transcriptFormatOf(name: string, lines: readonly string[]): Format | undefined {
  if (/^\{\s*"/.test(lines[0])) return manifestFormatOf(lines[0]);
  if (isNote(name)) return undefined;
  if (lines.includes('\\data\\')) return 'language-model';
  // HTK's lists of phones have such names too.
  if (LEXICON_NAME.test(baseName(name)) && lines.filter((line) => /\s/.test(line)).length > lines.length / 2)
    return 'lexicon';
  const header = headerIn(lines);
  if (!header) {
    if (!areKeyedLines(name, lines)) return undefined;
    // Lists of files for each set share out one folder of recordings.
    return setHint(baseName(name)) && AUDIO_CELL.test(lines.at(-1)!) ? 'manifest' : 'transcripts';
  }
  const rows = lines.slice(header.line + 1);
  const arePhones = header.places.end !== undefined && !rows.some((row) => /\p{L} +\p{L}/u.test(row));
  if (header.places.label !== undefined || arePhones) return undefined;
  if (rows.some((row) => AUDIO_CELL.test(row))) return 'manifest';
  const others = header.cells.filter(
    (cell) => !headingOf(cell) && transcriptColumns([cell]).text === undefined,
  );
  return others.length <= SPARE_COLUMNS ? 'transcripts' : undefined;
}

/** The line may be cut short, so it is not parsed. */
function manifestFormatOf(line: string): Format | undefined {
  const fields = Array.from(line.matchAll(/"([^"\\]+)"\s*:/g), ([, field]) => field);
  if (fields.includes('supervisions') || (fields.includes('sources') && fields.includes('sampling_rate')))
    return 'manifest';
  const { name, text, label } = transcriptColumns(fields);
  if (name === undefined || text === undefined || label !== undefined) return undefined;
  return AUDIO_CELL.test(line) && !fields.includes('recording_id') ? 'manifest' : 'transcripts';
}

/** A key and plain words may be an alignment, so those need a telling name or separator, or punctuation. */
function areKeyedLines(name: string, all: readonly string[]): boolean {
  const lines = all.filter((line) => !REMARK.test(line));
  const form = formOf(lines);
  const entries = lines.flatMap((line) => parseLine(line, form) ?? []);
  const texts = entries.map(({ text }) => text!);
  if (texts.length === 0 || /^\S*[^\s:]\s+\[(\s|$)/.test(lines[0])) return false;
  if (TRANSCRIPTS_NAME.test(baseName(name)) && (lines.length > 1 || !/transcript/i.test(baseName(name))))
    return !(texts.some((text) => /\s/.test(text)) && areRuns(texts));
  const most = (test: (text: string, i: number) => boolean): boolean =>
    2 * texts.filter(test).length > texts.length;
  const names = entries.map((entry) => entry.name);
  const areFiles = most((_, i) => namesAudio(names[i]));
  const areKeys = most(
    (_, i) => /^\S*[\d_/-]\S*$/.test(names[i]) && !/^[-+]?\d*[.,]\d+$|^-+$/.test(names[i]),
  );
  const isText =
    KEYED_ENDINGS.includes(endingOf(name)) &&
    new Set(names).size > 0.9 * names.length &&
    new Set(texts).size > texts.length / 2 &&
    areSentences(texts) &&
    !areRuns(texts) &&
    most((text) => /\p{L}/u.test(text) && !/\t|[/\\]\S+\.\w|\|$|\.\w{2,4}(:\d+)?$/.test(text));
  if (!isText) return false;
  if (form === 'colon') return lines.length > 2 && (areKeys || most((text) => /[.?!]$/.test(text)));
  if (
    form === 'comma' &&
    !most((text) => /\p{L}\p{P}? +\p{L}|[^\0-\u0dff]/u.test(text) && !/[,;]\S/.test(text))
  )
    return false;
  if (areFiles || (areKeys && form !== 'space' && form !== 'tab')) return true;
  return areKeys && most((text) => /\p{L}[,.?!]( |$)|[，。？]/u.test(text));
}
