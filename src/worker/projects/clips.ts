// The clips that are recorded in the page, as files in a folder for each label.
import { fileNameOf } from '../../data/files/paths.ts';
import type { AddMember } from '../../formats/bundles/zip-writer.ts';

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
