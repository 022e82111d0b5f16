// What every compressed recording gives, and how its container is told from its first bytes.
import { asciiAt } from '../../magic.ts';

/** The samples of each channel, on the scale of 16-bit integers. */
export type Block = Float32Array[];

export interface Compressed {
  readonly sampleRate: number;
  readonly channels: number;
  /** The codec. */
  readonly encoding: string;
  /** Of a lossless codec's samples. */
  readonly bits?: number;
  /** In each channel, if the header says. */
  readonly samples?: number;
  /** From the start, without the encoder's delay and padding. */
  decode(): AsyncGenerator<Block, void>;
}

/** `id3` is a tag, after which any of the others may come. `media` is WebM, MP4 or bare AAC. */
export function containerOf(head: Uint8Array): 'flac' | 'ogg' | 'mp3' | 'media' | 'id3' | undefined {
  const magic = asciiAt(head, 0, 4);
  if (magic === 'fLaC') return 'flac';
  if (magic === 'OggS') return 'ogg';
  if (magic.startsWith('ID3') && head[3] < 5) return 'id3';
  // Photographs come in MP4's boxes too.
  if (magic === '\x1aE\xdf\xa3' || /^ftyp(?!hei|avif|mif1)/.test(asciiAt(head, 4, 8))) return 'media';
  if (head[0] !== 0xff) return undefined;
  if ((head[1] & 0xf6) === 0xf0) return 'media';
  return (head[1] & 0xe6) === 0xe2 ? 'mp3' : undefined;
}
