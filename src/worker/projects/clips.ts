// The clips that are recorded in the page, as files in a folder for each label.
import { memorySource } from '../../base/bytes.ts';
import { fileNameOf } from '../../data/files/paths.ts';
import type { Sound } from '../../data/types.ts';
import { readSound } from '../../formats/audio/sound.ts';
import { encodeWav, WAV_HEADER_BYTES } from '../../formats/audio/wav-writer.ts';
import type { AddMember } from '../../formats/bundles/zip-writer.ts';

export const CLIP_RATE = 16_000;
export const MAX_CLIPS = 5000;
/** In any script, so many characters fit a folder's name. */
export const MAX_WORD_LENGTH = 60;

export interface Clip {
  /** It is given to no other clip of the project. */
  readonly id: number;
  /** A word, or the name of the folder for other speech or for noise. */
  readonly label: string;
  /** A WAV file. */
  readonly sound: Blob;
}

/** What Windows keeps for devices, and what is passed over as litter. */
const RESERVED = /^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)|(__MACOSX|Thumbs\.db|desktop\.ini)$)/i;

/** `samples` are at `CLIP_RATE`. */
export function clipOf(id: number, label: string, samples: Float32Array): Clip {
  return { id, label, sound: new Blob([encodeWav(samples, CLIP_RATE)]) };
}

export async function soundOf({ id, sound }: Clip): Promise<Sound> {
  return readSound(memorySource(`Clip ${id}`, new Uint8Array(await sound.arrayBuffer())));
}

export function secondsOf({ sound }: Clip): number {
  return (sound.size - WAV_HEADER_BYTES) / 2 / CLIP_RATE;
}

/** The label itself, unless some file system would refuse or hide a folder of that name. */
export function folderFor(label: string): string {
  return fileNameOf(label)
    .replace(/^\.|[. ]$/g, '_')
    .replace(RESERVED, '_');
}

export function clipPath({ id, label }: Pick<Clip, 'id' | 'label'>): string {
  return `${folderFor(label)}/clip${id}.wav`;
}

export async function addClips(add: AddMember, clips: readonly Clip[], folder = ''): Promise<void> {
  for (const clip of clips) {
    await add(folder + clipPath(clip), async (sink) =>
      sink.write(new Uint8Array(await clip.sound.arrayBuffer())),
    );
  }
}
