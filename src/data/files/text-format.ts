import { UTTERANCE_ENDINGS } from '../../formats/endings.ts';
import { SETTING } from '../../formats/htk/config.ts';
import { isScript, isDecodingLine } from '../../formats/kaldi/script.ts';
import { parseTime } from '../../formats/spans.ts';
import { isJsonLines } from '../../formats/tables/json-lines.ts';
import { isNumber } from '../../formats/tables/layout.ts';
import { isTextGrid } from '../../formats/textgrid.ts';
import { isXlabel } from '../../formats/xlabel.ts';
import type { Format } from './format.ts';
import { baseName, endingOf } from './paths.ts';
import { transcriptFormatOf } from './transcript-format.ts';

const UTTERANCE_FILE = new RegExp(String.raw`\.(${UTTERANCE_ENDINGS})"?$`, 'i');
const HTK_ENTRY = /\.([a-z]\w*)"?(\[[\d\s,]*\])?(\{[^{]*\})?$/i;
/** A quote, a root, or HTK's name= before the path. */
const PATH_START = /^("|\.{0,2}\/|[a-z]:[\\/])|=/i;
const BRACKETED_ENTRY = /^\S+\s+(\[(\s|$)|<\w*Example>)/;
const LATTICE_ARC = /^\d+\t\d+\t\d+\t\S+,/;
/** Kaldi's symbols #0 and #1 are not comments. Audacity's lines of frequencies count as such. */
const COMMENT = /^(#(?!\d+\s+\d+$)|;;|\\\t)/;
const RECIPE_LINE =
  /^(local\s+)?(gconf\s*=|function\s+make_layer_repo\b|\w+\s*=\s*nerv\.(Param|Layer)Repo\b)/;
const AUDACITY_LINE = /^(\d+[.,]\d{6}\t){2}[^\t]+$/;

interface Sample {
  readonly name: string;
  readonly ending: string;
  readonly head: Uint8Array;
  /** With no comments. */
  readonly lines: readonly string[];
  readonly rows: readonly string[][];
  /** Whether most lines pass: a bad one should get its reader's message, not hide the format. */
  most(test: (fields: string[], line: string) => boolean): boolean;
}

/** The first that fits wins. */
const TESTS: readonly [Format, (sample: Sample) => boolean][] = [
  ['textgrid', ({ lines }) => isTextGrid(lines.slice(0, 2).join('\n'))],
  ['table', ({ lines }) => isJsonLines(lines[0])],
  ['recipe', isRecipe],
  ['kaldi-config', ({ most }) => most(([first]) => /^--[a-z]/i.test(first))],
  ['htk-config', ({ most, lines }) => most((_, line) => SETTING.test(line)) && lines.some(isHtkSetting)],
  ['archive', ({ lines }) => BRACKETED_ENTRY.test(lines[0]) || LATTICE_ARC.test(lines[1] ?? '')],
  ['table', ({ ending }) => ending === '.csv' || ending === '.tsv'],
  ['channels', ({ name }) => baseName(name).startsWith('reco2file_and_channel')],
  ['track', isTrack],
  ['ctm', isCtm],
  ['segments', isSegments],
  ['table', ({ most }) => most(isTableRow)],
  ['htk-list', isHtkList],
  [
    'file-list',
    (sample) =>
      isKeyedList(sample) && sample.most((_, line) => UTTERANCE_FILE.test(line) || isDecodingLine(line)),
  ],
  ['script', isKeyedList],
  ['names', ({ most }) => most((fields) => fields.length === 1)],
  ['pairs', ({ rows }) => rows.every((fields) => fields.length <= 2)],
  ['archive', isKeyedText],
];

/** `all` are the first few lines that are not blank. */
export function textFormatOf(name: string, all: string[], head: Uint8Array): Format {
  if (all[0].toUpperCase() === '#!MLF!#' || (/\.(lab|rec)"?$/.test(all[0]) && /^\d+ +\d/.test(all[1] ?? '')))
    return 'mlf';
  if (isXlabel(all)) return 'track';
  const spoken = transcriptFormatOf(name, all);
  if (spoken && !isTextGrid(all.slice(0, 2).join('\n'))) return spoken;
  const lines = all.filter((line) => !COMMENT.test(line));
  // Kaldi's recipes keep a config with only a comment where the defaults will do.
  if (lines.length === 0 && /(mfcc|fbank)[^/]*\.conf$/i.test(name)) return 'kaldi-config';
  const rows = lines.map((line) => line.split(/\s+/));
  const most: Sample['most'] = (test) =>
    rows.filter((fields, i) => test(fields, lines[i])).length >= 0.6 * rows.length;
  const sample = { name, ending: endingOf(name), head, lines, rows, most };
  return (lines.length > 0 && TESTS.find(([, fits]) => fits(sample))?.[0]) || 'text';
}

/** The ending counts too, since comments may fill the part that is looked at. */
function isRecipe({ lines, ending }: Sample): boolean {
  return ending === '.lua' || (ending !== '.md' && lines.some((line) => RECIPE_LINE.test(line)));
}

function isHtkSetting(line: string): boolean {
  return /(TARGET|SOURCE)_?KIND|WINDOW|NATURAL_?READ|FRM_?EXT/i.test(line);
}

function areTimes(start: string, end: string): boolean {
  return parseTime(start) <= (Number(end) === -1 ? Infinity : parseTime(end));
}

/** Three numbers are a table, unless the ending or Audacity's six decimals say otherwise. */
function isTrack({ most, ending }: Sample): boolean {
  const named = ['.phn', '.wrd', '.lab', '.rec'].includes(ending);
  return most(
    ([start, end, label], line) =>
      areTimes(start, end) && Boolean(label) && (named || !isNumber(label) || AUDACITY_LINE.test(line)),
  );
}

function isCtm({ most, ending }: Sample): boolean {
  return most(([, ...fields]) => {
    const shaped =
      (fields.length === 4 || fields.length === 5) && parseTime(fields[1]) + parseTime(fields[2]) >= 0;
    return shaped && (ending === '.ctm' || !isNumber(fields[3]));
  });
}

/** With a numbered recording or with a channel, only its name tells it from a table. */
function isSegments({ most, name }: Sample): boolean {
  const named = /^segments(_\w+|\.txt)?$/.test(baseName(name));
  return most(
    (fields) =>
      areTimes(fields[2], fields[3]) &&
      (named ? fields.length <= 5 : fields.length === 4 && !isNumber(fields[1])),
  );
}

function isKeyedList({ head, ending }: Sample): boolean {
  return isScript(head) && ['.scp', '.txt', '.list', '.lst', ''].includes(ending);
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

/** Two unlike files on a line are a key and its file, or HCopy's source and target. */
function isHtkList(sample: Sample): boolean {
  const { most, ending } = sample;
  if (hasSpacedPaths(sample)) return true;
  return most((fields, line) => {
    if (fields.length === 1 || /^("[^"]+"|\S+\[[\d\s,]+\]\S*)$/.test(line))
      return ending === '.scp' || HTK_ENTRY.test(line);
    const endings = new Set(fields.map((field) => HTK_ENTRY.exec(field)?.[1]));
    return endings.size === 1 && !endings.has(undefined) && fields[0] !== fields[1];
  });
}

/** A path with a space reads like a key and its file, but keys differ, have a file each, and do not start at a root. */
function hasSpacedPaths({ lines, rows }: Sample): boolean {
  const isEntry = (line: string): boolean => UTTERANCE_FILE.test(line.replace(/\[[\d\s,]+\]$/, ''));
  if (!lines.every(isEntry) || rows.some((fields) => fields.length > 1 && isEntry(fields[0]))) return false;
  const isPath = ([first, next]: string[]): boolean =>
    !next || (PATH_START.test(first) && !PATH_START.test(next));
  return (
    2 * Math.min(new Set(rows.map(([first]) => first)).size, rows.filter((row) => !isPath(row)).length) <=
    rows.length
  );
}

/** Keys with numbers or words after them, and not prose, a log or a program. */
function isKeyedText({ most, ending }: Sample): boolean {
  return !['.md', '.log'].includes(ending) && most((_, line) => !/^<|[,;.:"]( |$)|[=$({]/.test(line));
}
