// Tells a file's format from its first bytes. Its name counts only where two formats read alike.
import { containerOf } from '../../formats/audio/compressed/container.ts';
import { otherAudioCoding } from '../../formats/audio/header.ts';
import { isSphere } from '../../formats/audio/sphere.ts';
import { isWav } from '../../formats/audio/wav.ts';
import { isTar } from '../../formats/bundles/tar.ts';
import { isZip } from '../../formats/bundles/zip.ts';
import { guessHtkHeader } from '../../formats/htk/features.ts';
import { isSingleObject } from '../../formats/kaldi/archive.ts';
import { isTransitionModel } from '../../formats/kaldi/transition-model.ts';
import { asciiAt } from '../../formats/magic.ts';
import { NETWORK_FORMATS, networkFormatOf } from '../../formats/model-format.ts';
import { isChunkFile } from '../../formats/nerv/opening.ts';
import { isNpy } from '../../formats/tables/npy.ts';
import { decodeText } from '../../formats/text.ts';
import type { InputFile } from '../importer.ts';
import { textFormatOf } from './text-format.ts';

/** Each format, as it is called after "is". */
export const FORMATS = {
  recording: 'a recording',
  'other-audio': 'audio in a format that is not read',
  htk: 'an HTK feature file',
  'htk-list': 'an HTK list',
  'htk-config': 'an HTK config',
  mlf: 'an HTK master label file',
  archive: 'a Kaldi archive',
  script: 'a Kaldi list',
  'file-list': 'a list of keys and files',
  segments: 'a list of segments',
  channels: 'a list of recordings with their files and channels',
  pairs: 'a list of names with one value each',
  object: 'a single Kaldi matrix or vector',
  'kaldi-config': 'a file of Kaldi options',
  'transition-model': 'a Kaldi model',
  npy: 'a NumPy array',
  table: 'a table',
  track: 'a file of timed labels',
  textgrid: 'a Praat TextGrid',
  ctm: 'a CTM file of timed labels',
  transcripts: 'a list of transcripts',
  sidecar: 'the text of a recording',
  manifest: 'a manifest of recordings',
  lexicon: 'a lexicon',
  'language-model': 'an ARPA language model',
  names: 'a list of names',
  nerv: 'a NERV chunk file',
  recipe: 'a NERV recipe',
  ...NETWORK_FORMATS,
  bundle: 'a zip or tar file',
  empty: 'empty',
  text: 'text of no known format',
  binary: 'binary data of no known format',
} as const;
export type Format = keyof typeof FORMATS;

/** A key, then the marker of a binary value or the first bytes of a lattice or a recording. */
const BINARY_ENTRY = /^(\xef\xbb\xbf)?\s*[!-~\x80-\xff]+ (\0B|\xd6\xfd|RIFF[^]{4}WAVE)/;

export function formatOf({ name, head, size }: Pick<InputFile, 'name' | 'head' | 'size'>): Format {
  if (isWav(head) || isSphere(head)) return 'recording';
  const htk = guessHtkHeader(head, size);
  if (htk?.bytes === size) return 'htk';
  if (isZip(head) || isTar(head)) return 'bundle';
  if (isNpy(head)) return 'npy';
  if (isChunkFile(head)) return 'nerv';
  if (isTransitionModel(head)) return 'transition-model';
  const network = networkFormatOf(head);
  if (network) return network;
  const opening = asciiAt(head, 0, 512);
  if (BINARY_ENTRY.test(opening)) return 'archive';
  if (isSingleObject(head) && !/^\0BContext|^\s*\[\s*["{[]/.test(opening)) return 'object';
  if (containerOf(head)) return 'recording';
  if (otherAudioCoding(head)) return 'other-audio';
  // A damaged HTK file is still one, so that its reader can say what is wrong.
  if (head.includes(0))
    return htk && size < 4 * htk.bytes && htk.bytes < 64 * size && htk.period % 100 === 0 ? 'htk' : 'binary';
  const lines = decodeText(head).split(/[\r\n]+/);
  if (head.length < size && lines.length > 1) lines.pop();
  const filled = lines.map((line) => line.trim()).filter(Boolean);
  return filled.length === 0 ? 'empty' : textFormatOf(name.replace(/\.gz$/i, ''), filled, head);
}
