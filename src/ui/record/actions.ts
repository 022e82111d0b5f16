// Changes to the words and their clips, each of which is carried into the project's data.
import { create } from 'zustand';
import { UserError } from '../../base/errors.ts';
import { counted, formatCount } from '../../base/units.ts';
import { Resampler } from '../../data/audio/resampler.ts';
import { NOISE, UNKNOWN } from '../../data/class-names.ts';
import { MAIN_STREAM } from '../../data/config.ts';
import type { DroppedFile } from '../../data/drop/types.ts';
import type { Sound } from '../../data/types.ts';
import {
  type Clip,
  CLIP_RATE,
  clipOf,
  clipPath,
  folderFor,
  MAX_CLIPS,
  MAX_WORD_LENGTH,
} from '../../worker/projects/clips.ts';
import { download } from '../controls/download.ts';
import { CLIPS, isOwnFeatures, pathOf, useIntake } from '../data/intake.ts';
import { setRecorded } from '../data/sources.ts';
import { useJob } from '../project/job.ts';
import { useProject } from '../project/store.ts';
import { isActive, useRun } from '../run/store.ts';
import { callWorker } from '../worker-client.ts';
import { useClips } from './store.ts';

/** The labels that are no words, with what the page calls them. */
export const OTHER_SOUNDS: ReadonlyMap<string, string> = new Map([
  [NOISE, 'The room'],
  [UNKNOWN, 'Other speech'],
]);

interface Deletion {
  /** Such as "1 clip of “yes”". */
  readonly what: string;
  /** The word that went with them, and its place among the others. */
  readonly word?: { readonly name: string; readonly place: number };
  readonly clips: readonly Clip[];
}

export const useDeleted = create<{ deletions: readonly Deletion[] }>(() => ({ deletions: [] }));

export function titleOf(label: string): string {
  return OTHER_SOUNDS.get(label) ?? label;
}

/** Gives the name as it is kept. */
export function addWord(text: string): string {
  const word = nameOf(text);
  useClips.setState(({ words }) => ({ words: [...words, word] }));
  return word;
}

export function renameWord(word: string, text: string): string {
  const name = nameOf(text, word);
  const renamed = (clip: Clip): Clip => (clip.label === word ? { ...clip, label: name } : clip);
  const { words, clips } = useClips.getState();
  setClips(
    clips.map(renamed),
    words.map((own) => (own === word ? name : own)),
  );
  return name;
}

/** Throws if there is no room for so many more. */
export function checkRoom(clips: number): void {
  if (useClips.getState().clips.length + clips <= MAX_CLIPS) return;
  throw new UserError(
    `A project holds ${formatCount(MAX_CLIPS)} clips at most. Download them, drop the zip, and delete them here.`,
  );
}

/** `takes` are at `CLIP_RATE`. */
export function addClips(label: string, takes: readonly Float32Array[]): void {
  const { clips } = useClips.getState();
  const known = [...clips, ...useDeleted.getState().deletions.flatMap((deletion) => deletion.clips)];
  const next = 1 + known.reduce((last, { id }) => Math.max(last, id), 0);
  const added = takes.map((samples, i) => clipOf(next + i, label, samples));
  setClips([...clips, ...added]);
}

/** For a sound that the model took for a word. Gives its clip's id. */
export async function addToUnknown({ samples, sampleRate }: Sound): Promise<number> {
  if (isActive(useRun.getState())) throw new UserError('Stop the run before you add to its data.');
  if (useJob.getState().task !== 'keywords' && useIntake.getState().drop?.files.some(isOwnFeatures))
    throw new UserError(
      'This project’s data is for another job. Open the model in a project for “My own words”.',
    );
  checkRoom(1);
  const resampler = sampleRate === CLIP_RATE ? undefined : await Resampler.create(sampleRate, CLIP_RATE);
  addClips(UNKNOWN, [resampler?.apply(samples) ?? samples]);
  return useClips.getState().clips.at(-1)!.id;
}

export function relabel(clip: Clip, label: string): void {
  setClips(useClips.getState().clips.map((own) => (own === clip ? { ...clip, label } : own)));
}

export function deleteClip(clip: Clip): void {
  remove({ what: `a clip of “${titleOf(clip.label)}”`, clips: [clip] });
}

/** A word goes with its clips. */
export function deleteLabel(label: string): void {
  const clips = useClips.getState().clips.filter((clip) => clip.label === label);
  const word = { name: label, place: useClips.getState().words.indexOf(label) };
  remove({ what: `“${titleOf(label)}” and ${counted(clips.length, 'clip')}`, word, clips });
}

export function undoDeletion(): void {
  const { deletions } = useDeleted.getState();
  const { words, clips } = useClips.getState();
  const last = deletions.at(-1)!;
  // Its word may have been named again since, in other letters' case.
  const present = (label: string): string => words.find((word) => isSame(word, label)) ?? label;
  const restored = last.clips.map((clip) => ({ ...clip, label: present(clip.label) }));
  useDeleted.setState({ deletions: deletions.slice(0, -1) });
  setClips(
    [...clips, ...restored].sort((a, b) => a.id - b.id),
    last.word ? words.toSpliced(last.word.place, 0, present(last.word.name)) : words,
  );
}

export async function downloadClips(): Promise<void> {
  const zip = await callWorker((studio) => studio.projects.packClips(useClips.getState().clips));
  download(zip, `${useProject.getState().name} clips.zip`);
}

/** Makes these the project's clips, and its data. */
export function setClips(clips: readonly Clip[], named = useClips.getState().words): void {
  const labels = new Set(clips.map(({ label }) => label));
  const words = [...new Set([...named, ...labels])].filter((label) => !OTHER_SOUNDS.has(label));
  useClips.setState({ words, clips });
  const files = clips.map((clip) => [`${CLIPS.name}/${clipPath(clip)}`, new File([clip.sound], '')] as const);
  void setRecorded(new Map(files), [...labels].sort().map(rowFor));
}

function rowFor(label: string): DroppedFile {
  return {
    path: `${pathOf(CLIPS)}/${folderFor(label)}/*.wav`,
    ...(label === NOISE ? { role: 'noise', set: 'all' } : { role: 'features', set: 'train', label }),
    stream: MAIN_STREAM,
    format: 'recording',
    description: 'Recorded in the page',
  };
}

function remove(deletion: Deletion): void {
  const { words, clips } = useClips.getState();
  const gone = new Set(deletion.clips);
  useDeleted.setState(({ deletions }) => ({ deletions: [...deletions, deletion] }));
  setClips(
    clips.filter((clip) => !gone.has(clip)),
    words.filter((word) => word !== deletion.word?.name),
  );
}

function nameOf(text: string, former?: string): string {
  const name = text
    .normalize('NFC')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  if (name === '') throw new UserError('Type the word or phrase first.');
  if (name.length > MAX_WORD_LENGTH)
    throw new UserError(`A name has ${MAX_WORD_LENGTH} characters at most. Shorten it.`);
  const taken = [...useClips.getState().words, ...OTHER_SOUNDS.keys()];
  const twin = taken.find((word) => word !== former && isSame(word, name));
  if (twin) throw new UserError(`There is “${titleOf(twin)}” already. Record that, or choose another name.`);
  return name;
}

/** Whether their folders would be one, on a disk that does not tell the case of letters. */
function isSame(a: string, b: string): boolean {
  return folderFor(a).toLowerCase() === folderFor(b).toLowerCase();
}
