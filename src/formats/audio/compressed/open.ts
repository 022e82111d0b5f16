import { type ByteSource, partOf } from '../../../base/bytes.ts';
import { UserError } from '../../../base/errors.ts';
import { checkRate, damagedAudio } from '../recording.ts';
import { type Block, type Compressed, containerOf } from './container.ts';
import { openFlac } from './flac.ts';
import { openMedia } from './media.ts';
import { openMp3 } from './mp3.ts';
import { openOgg } from './ogg.ts';

const ID3_HEADER_BYTES = 10;
const MAX_TAGS = 8;

/** Whatever a library throws at a file becomes a message about that file. */
export async function openCompressed(file: ByteSource): Promise<Compressed> {
  const blame = (error: unknown): never => {
    // A codec that could not be fetched, or a read that was called off, is no fault of the file.
    const isOthers = error instanceof Error && /Abort|import|module/i.test(`${error.name} ${error.message}`);
    if (error instanceof UserError || isOthers) throw error;
    throw damagedAudio(file, 'it cannot be decoded');
  };
  const audio = await openContainer(file).catch(blame);
  checkRate(file, audio);
  async function* decode(): AsyncGenerator<Block, void> {
    try {
      for await (const block of audio.decode()) {
        if (!block[0]?.length) continue;
        if (block.length !== audio.channels) throw damagedAudio(file, 'its number of channels changes');
        yield block;
      }
    } catch (error) {
      blame(error);
    }
  }
  return { ...audio, decode };
}

async function openContainer(source: ByteSource, tags = 0): Promise<Compressed> {
  const head = await source.read(0, 16);
  const container = containerOf(head);
  if (container === 'flac') return openFlac(source);
  if (container === 'ogg') return openOgg(source);
  if (container === 'media') return openMedia(source);
  if (container !== 'id3' || tags === MAX_TAGS) return openMp3(source);
  const size = head.subarray(6, ID3_HEADER_BYTES).reduce((total, byte) => 128 * total + byte, 0);
  const end = Math.min(source.size, size + ID3_HEADER_BYTES * (head[5] & 0x10 ? 2 : 1));
  return openContainer(partOf(source, source.name, end, source.size - end), tags + 1);
}
