// NIST SPHERE, which is what TIMIT's files hold although they end in .WAV.
import type { ByteSource } from '../../base/bytes.ts';
import { asciiAt } from '../magic.ts';
import { decodeText } from '../text.ts';
import {
  checkedRecording,
  damagedAudio,
  type Encoding,
  type Recording,
  unreadableAudio,
} from './recording.ts';

const MAX_HEADER_BYTES = 1 << 16;
/** By coding, in lower case and with no hyphen, and bytes a sample. */
const ENCODINGS = new Map<string, Encoding>([
  ['pcm 2', '16-bit'],
  ['pcm 3', '24-bit'],
  ['pcm 4', '32-bit'],
  ['mulaw 1', 'µ-law'],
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
  const [header] = decodeText(await source.read(0, offset)).split(/^end_head/m, 1);
  const fields = new Map(
    header
      .split('\n')
      .map((line) => line.trim().split(/\s+/))
      .map(([name, , value]) => [name, value]),
  );
  const whole = (name: string, usual?: number): number => {
    const value = Number(fields.get(name) ?? usual);
    if (Number.isInteger(value) && value >= 0) return value;
    throw damagedAudio(source, `the SPHERE header has no ${name}`);
  };
  // Before there was a sample_coding, the byte format named a companding law or a compression.
  const order = fields.get('sample_byte_format') ?? '01';
  const coding = fields.get('sample_coding') ?? (/^\d+$/.test(order) ? 'pcm' : order);
  const [channels, bytes] = [
    whole('channel_count', 1),
    whole('sample_n_bytes', /law/i.test(coding) ? 1 : undefined),
  ];
  const encoding = ENCODINGS.get(`${coding.toLowerCase().replace(/[-_]/, '')} ${bytes}`);
  if (!encoding) throw unreadableAudio(source, `"${coding}" with ${bytes} bytes a sample`);
  const littleEndian = !order.endsWith('10');
  const layout = { sampleRate: whole('sample_rate'), channels, encoding, littleEndian, offset };
  // A program that writes to a pipe leaves the count out.
  return checkedRecording(source, layout, whole('sample_count', 0) * channels * bytes || undefined);
}
