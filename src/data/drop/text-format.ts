import { SETTING } from '../../formats/htk/config.ts';
import { isScript } from '../../formats/kaldi/script.ts';
import { parseTime } from '../../formats/spans.ts';
import { isNumber } from '../../formats/tables/columns.ts';
import type { Format } from './format.ts';
import { baseName, endingOf } from './paths.ts';

const UTTERANCE_FILE = /\.(wav|sph|htk|mfc|mfcc|plp|fea|fbk|fbank|npy|csv|tsv)"?$/i;
const AUDACITY_LINE = /^(\d+[.,]\d{6}\t){2}[^\t]+$/;

/** `lines` are the first few that are not blank. */
export function textFormatOf(name: string, lines: string[], head: Uint8Array): Format {
  const ending = endingOf(name);
  if (lines[0].toUpperCase() === '#!MLF!#' || (/\.(lab|rec)"?$/.test(lines[0]) && /^\d/.test(lines[1] ?? '')))
    return 'mlf';
  const content = lines.filter((line) => !/^(#(?!\d+\s+\d+$)|;;|\\\t)/.test(line));
  if (content.length === 0) return 'text';
  const rows = content.map((line) => line.split(/\s+/));
  // One bad line should get its reader's message, not hide the format.
  const most = (test: (fields: string[], line: string) => boolean): boolean =>
    rows.filter((fields, i) => test(fields, content[i])).length >= 0.6 * rows.length;

  if (most(([first]) => /^--[a-z]/i.test(first))) return 'kaldi-config';
  if (most((_, line) => SETTING.test(line)) && content.some(isHtkSetting)) return 'htk-config';
  if (/^\S+\s+(\[(\s|$)|<\w*Example>)/.test(content[0]) || /^\d+\t\d+\t\d+\t\S+,/.test(content[1] ?? ''))
    return 'archive';
  if (ending === '.csv' || ending === '.tsv') return 'table';
  const namedTrack = ['.phn', '.wrd', '.lab', '.rec'].includes(ending);
  if (
    most(
      (fields, line) => isTimed(fields) && (namedTrack || !isNumber(fields[2]) || AUDACITY_LINE.test(line)),
    )
  )
    return 'track';
  if (most((fields) => isCtm(fields) && (ending === '.ctm' || !fields.slice(1).every(isNumber))))
    return 'ctm';
  if (
    most(
      (fields) =>
        fields.length === 4 &&
        isTimed([...fields.slice(2), '']) &&
        (!isNumber(fields[1]) || baseName(name) === 'segments'),
    )
  )
    return 'segments';
  if (most((fields, line) => isTableRow(fields, line))) return 'table';
  if (
    most((fields) => fields.every((field) => /^[^[]*\.[a-z]\w*"?(\[.*\])?(\{.*\})?$/i.test(field))) &&
    isHtkList(rows)
  )
    return 'htk-list';
  if (
    isScript(head) &&
    most((_, line) => /[/\\:.|]/.test(line)) &&
    ['.scp', '.txt', '.list', '.lst', ''].includes(ending)
  ) {
    return most((_, line) => UTTERANCE_FILE.test(line)) ? 'file-list' : 'script';
  }
  if (most((fields) => fields.length === 1)) return ending === '.scp' ? 'htk-list' : 'names';
  if (rows.every((fields) => fields.length <= 2)) return 'pairs';
  return most((fields) => fields.slice(1).every((field) => /^[+-]?\d+$/.test(field))) ? 'archive' : 'text';
}

function isHtkSetting(line: string): boolean {
  return /(TARGET|SOURCE)_?KIND|WINDOW|NATURAL_?READ|FRM_?EXT/i.test(line);
}

function isTimed([start, end, name]: string[]): boolean {
  return (
    name !== undefined &&
    (parseTime(start) <= parseTime(end) || (parseTime(start) >= 0 && Number(end) === -1))
  );
}

function isCtm(fields: string[]): boolean {
  return (
    (fields.length === 5 || fields.length === 6) && parseTime(fields[2]) >= 0 && parseTime(fields[3]) >= 0
  );
}

/** A key and whole numbers with spaces between are Kaldi's, unless the key is a file. */
function isTableRow(fields: string[], line: string): boolean {
  if (fields.length > 1 && UTTERANCE_FILE.test(fields[0]) && !/[./]/.test(fields[1]))
    return fields.length === 2;
  if (fields.every(isNumber)) return fields.length === 1 || !fields.every((field) => /^\d+$/.test(field));
  const cells = line.split(/\s*[,;\t]\s*/);
  if (line.includes('[') || cells.length < 2) return false;
  if (/[,;]/.test(line)) return fields.length === 1 || cells.slice(1, -1).some(isNumber);
  return cells.some((cell) => isNumber(cell) && cell.includes('.'));
}

/** Two files on every line are HCopy's source and target, or a key and its file. */
function isHtkList(rows: string[][]): boolean {
  return (
    !rows.every((fields) => fields.length === 2) ||
    rows.every(([a, b]) => endingOf(a) === endingOf(b) && a !== b)
  );
}
