import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { asciiAt } from '../magic.ts';
import { type Compressed, containerOf } from './compressed/container.ts';
import { type Recording, unreadableAudio } from './recording.ts';
import { isSphere, readSphereHeader } from './sphere.ts';
import { isWav, readWavHeader } from './wav.ts';

/** Decodes nothing. */
export async function readAudioHeader(source: ByteSource): Promise<Recording | Compressed> {
  const head = await source.read(0, 512);
  if (isWav(head)) return readWavHeader(source, head);
  if (isSphere(head)) return readSphereHeader(source, head);
  if (containerOf(head)) return (await import('./compressed/open.ts')).openCompressed(source);
  const coding = otherAudioCoding(head);
  if (coding) throw unreadableAudio(source, coding);
  throw new UserError(
    `${source.name}: this is not a WAV, FLAC, MP3, Ogg, WebM or M4A recording. Remove it, or save it again as WAV.`,
  );
}

/** Names audio that is not read, so that a message can say what to convert. */
export function otherAudioCoding(head: Uint8Array): string | undefined {
  if (asciiAt(head, 0, 4) === 'FORM' && asciiAt(head, 8, 3) === 'AIF') return 'AIFF';
  if (asciiAt(head, 0, 6) === 'caff\0\x01') return 'CAF';
  if (asciiAt(head, 0, 8) === '0&\xb2u\x8ef\xcf\x11') return 'WMA';
  return asciiAt(head, 0, 5) === '#!AMR' ? 'AMR' : undefined;
}
