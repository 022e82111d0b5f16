// Transcribed speech as the aligner takes it: every set of some data, by recording.
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { groupsOf, range, sum } from '../base/lists.ts';
import { isLoss } from '../data/check/findings.ts';
import { DataRefusal, type DataReport, NoLabels } from '../data/check/report.ts';
import { type SetName, setsOf } from '../data/config.ts';
import { asTestSet, openTestSet, type TestSet } from '../data/dataset.ts';
import type { Setting } from '../data/set-files.ts';
import { spellerOf } from '../data/text/vocabulary.ts';
import type { Context, Frames, Place, Sound } from '../data/types.ts';
import type { Spellings } from '../decoding/align/anchors.ts';
import type { AlignedRecording, Unaligned } from '../formats/alignments.ts';
import { demandsOf, type Model, vocabularyOf } from './model.ts';

export interface SpokenUtterance extends Place {
  readonly key: string;
  words(): string[];
  spell(word: string): Spellings;
  frames(context: Context): Promise<Frames>;
  sound(): Promise<Sound | undefined>;
}

export interface Speech {
  readonly recordings: readonly (Omit<AlignedRecording, 'utterances'> & {
    readonly utterances: readonly SpokenUtterance[];
  })[];
  readonly frames: number;
  /** What the check left out. */
  readonly skipped: readonly Unaligned[];
  /** The words that cannot be spelt, the commonest first. */
  readonly unspelt: readonly string[];
  close(): Promise<void>;
}

/** However much of the data is unusable, the rest is kept. */
export async function openSpeech(model: Model, setting: Setting, host: FileHost): Promise<Speech> {
  const vocabulary = vocabularyOf(model);
  const files = setting.data.files.filter(({ role }) => role !== 'lexicon' || vocabulary.units === 'phones');
  const data = { ...setting.data, files, check: { ...setting.data.check, maxSkipped: 1 } };
  const serves = (name: SetName): boolean =>
    files.some(({ role, set }) => role === 'features' && (set === name || set === 'all'));
  const names = setsOf(data).filter(serves);
  const { record, signal, onProgress } = setting;
  const options = { ...demandsOf(model), vocabulary, record, signal, onProgress };
  const sets = new Map<SetName, TestSet>();
  const refusals: DataRefusal[] = [];
  const untold: Unaligned[] = [];
  const close = async (): Promise<void> =>
    void (await Promise.all([...sets.values()].map((set) => set.close())));
  // With no features at all, opening a set says so.
  for (const name of names.length > 0 ? names : setsOf(data)) {
    try {
      sets.set(
        name,
        await openTestSet(asTestSet({ ...setting, data }, name).data, setting.frontEnd, host, options),
      );
    } catch (error) {
      if (error instanceof DataRefusal) refusals.push(error);
      else if (error instanceof NoLabels)
        untold.push({ key: `the ${name} set`, cause: 'It has no transcripts.' });
      else await close().then(() => Promise.reject(error));
    }
  }
  if (sets.size === 0)
    throw (
      refusals[0] ??
      new UserError(
        'These recordings have no transcripts. Put a text file beside each, or add a list of them.',
      )
    );
  const reports = [...sets.values(), ...refusals].map(({ report }) => report);
  const lacking = reports.flatMap(({ findings }) =>
    findings.filter(({ kind }) => kind.startsWith('lacking-')),
  );
  return {
    recordings: recordingsOf(sets, model),
    frames: sum([...sets.values()].map(({ corpus }) => corpus.frames)),
    skipped: [...untold, ...reports.flatMap(skippedIn)],
    unspelt: [...new Set(lacking.flatMap(({ cases }) => cases.map(({ key }) => key!)))],
    close,
  };
}

/** If two sets have a recording of the same name, every name starts with its set's. */
function recordingsOf(sets: Map<SetName, TestSet>, { classes }: Model): Speech['recordings'] {
  const found = [...sets].flatMap(([set, { corpus, vocabulary }]) => {
    const spell = spellerOf(vocabulary!, classes);
    const utterances = range(corpus.utterances).map((number): SpokenUtterance => ({
      ...corpus.placeOf(number),
      key: corpus.keyOf(number),
      spell,
      words: () => corpus.wordsOf(number),
      frames: (context) => corpus.framesOf(number, context),
      sound: () => corpus.soundOf(number),
    }));
    return groupsOf(utterances, ({ recording }) => recording).map((own) => ({ set, own }));
  });
  const differ = new Set(found.map(({ own }) => own[0].recording)).size === found.length;
  return found.map(({ set, own }) => {
    const named = (name: string): string => (differ ? name : `${set}/${name}`);
    return {
      name: named(own[0].recording),
      duration: own[0].recordingEnd,
      utterances: own.map((each) => ({ ...each, key: named(each.key) })).sort((a, b) => a.start - b.start),
    };
  });
}

function skippedIn({ findings }: DataReport): Unaligned[] {
  return findings
    .filter((finding) => isLoss(finding) || finding.kind === 'no-features')
    .flatMap(({ kind, title, count, cases }) => {
      const cause = CAUSES[kind] ?? title;
      const more = count > cases.length ? [{ key: `${count - cases.length} more`, cause: `${cause}.` }] : [];
      const listed = cases.map(({ key = 'a whole set', detail }) => ({
        key,
        cause: `${cause}${detail ? `: ${detail.replace(/\.$/, '')}` : ''}.`,
      }));
      return [...listed, ...more];
    });
}

/** For the commonest, in the words of someone who has recordings and transcripts. */
const CAUSES: Partial<Record<DataReport['findings'][number]['kind'], string>> = {
  'no-labels': 'It has no transcript',
  'no-features': 'It has a transcript, but no recording',
  unreadable: 'It cannot be read',
  empty: 'It is shorter than one frame',
};
