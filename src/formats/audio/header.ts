import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { asciiAt } from '../magic.ts';
import { type Recording, unreadableAudio } from './recording.ts';
import { isSphere, readSphereHeader } from './sphere.ts';
import { isWav, readWavHeader } from './wav.ts';

export async function readAudioHeader(source: ByteSource): Promise<Recording> {
  const head = await source.read(0, 512);
  if (isWav(head)) return readWavHeader(source, head);
  if (isSphere(head)) return readSphereHeader(source, head);
  const coding = otherAudioCoding(head);
  if (coding) throw unreadableAudio(source, coding);
  throw new UserError(`${source.name}: this is not a WAV recording. Remove it, or save it again as WAV.`);
}

/** Names audio that is not read, so that a message can say what to convert. */
export function otherAudioCoding(head: Uint8Array): string | undefined {
  if (asciiAt(head, 0, 4) === 'fLaC') return 'FLAC';
  if (asciiAt(head, 0, 4) === 'OggS') return 'Ogg';
  if (asciiAt(head, 4, 4) === 'ftyp') return 'MP4';
  if (asciiAt(head, 0, 4) === 'FORM' && asciiAt(head, 8, 3) === 'AIF') return 'AIFF';
  const tagged = asciiAt(head, 0, 3) === 'ID3' && head[3] < 5;
  return tagged || (head[0] === 0xff && (head[1] & 0xe6) === 0xe2) ? 'MP3' : undefined;
}
