// NIST SPHERE, which is what TIMIT's files hold although they end in .WAV.
import type { ByteSource } from '../../base/bytes.ts';
import { asciiAt } from '../magic.ts';
import {
  checkedRecording,
  damagedAudio,
  type Encoding,
  type Recording,
  unreadableAudio,
} from './recording.ts';

const MAX_HEADER_BYTES = 1 << 16;
/** By coding and bytes a sample. */
const ENCODINGS = new Map<string, Encoding>([
  ['pcm 2', '16-bit'],
  ['ulaw 1', 'µ-law'],
  ['alaw 1', 'A-law'],
]);

export function isSphere(head: Uint8Array): boolean {
  return asciiAt(head, 0, 8) === 'NIST_1A\n';
}

export async function readSphereHeader(source: ByteSource, head: Uint8Array): Promise<Recording> {
  const offset = Number(asciiAt(head, 8, 8));
  if (!(Number.isInteger(offset) && offset >= 16 && offset <= MAX_HEADER_BYTES)) {
    throw damagedAudio(source, 'the SPHERE header has no length');
  }
  const lines = new TextDecoder().decode(await source.read(0, offset)).split('\n');
  const fields = new Map(lines.map((line) => line.split(' ')).map(([name, , value]) => [name, value]));
  const whole = (name: string): number => {
    if (/^\d+$/.test(fields.get(name) ?? '')) return Number(fields.get(name));
    throw damagedAudio(source, `the SPHERE header has no ${name}`);
  };
  const [channels, bytes] = [whole('channel_count'), whole('sample_n_bytes')];
  const coding = fields.get('sample_coding') ?? 'pcm';
  const encoding = ENCODINGS.get(`${coding} ${bytes}`);
  if (!encoding) throw unreadableAudio(source, `"${coding}" with ${bytes} bytes a sample`);
  const littleEndian = fields.get('sample_byte_format') !== '10';
  const layout = { sampleRate: whole('sample_rate'), channels, encoding, littleEndian, offset };
  return checkedRecording(source, layout, whole('sample_count') * channels * bytes);
}
