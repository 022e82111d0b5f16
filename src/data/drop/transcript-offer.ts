import { unlessUserError } from '../../base/errors.ts';
import { sampleEvenly } from '../../base/lists.ts';
import { readTranscripts } from '../../formats/transcripts/read.ts';
import { areSentences, type TranscriptEntry } from '../../formats/transcripts/entry.ts';
import type { InputFiles } from '../files/input-files.ts';
import { sampleTranscripts } from '../files/row-files.ts';
import { readFileList } from '../importers/file-lists.ts';
import type { Item } from './items.ts';
import { SAMPLED_TARGETS } from './list-offer.ts';
import type { Offer } from './offer.ts';

export async function transcriptOffer({ format, members }: Item, inputs: InputFiles): Promise<Offer> {
  const open = inputs.open.bind(inputs);
  if (format === 'sidecar') {
    const sample = await sampleTranscripts({ format, paths: members, open });
    return { labels: 'utterances', names: members, sentences: haveSentences(sample) };
  }
  const lists: TranscriptEntry[][] = [];
  for (const path of members) lists.push(await readTranscripts(await open(path)));
  const all = lists.flat();
  return {
    labels: 'utterances',
    names: [...new Set(all.map(({ name }) => name))],
    sentences: haveSentences(all),
  };
}

/** The check lists the few of its recordings that are missing. */
export async function manifestOffer({ path }: Item, inputs: InputFiles): Promise<Offer> {
  const { entries, open } = (await readFileList(await inputs.open(path), inputs))!;

  const targets: string[] = [];
  for (const entry of sampleEvenly(entries, SAMPLED_TARGETS)) {
    const file = await open(entry.path).catch(unlessUserError);
    if (file) targets.push(file.name);
  }
  if (targets.length === 0) await open(entries[0].path);
  const transcripts = entries.flatMap((entry) => entry.transcripts ?? []);
  return {
    features: 'recording',
    // Sets may share a long recording, and have different parts of it.
    names: entries.flatMap(
      ({ name, transcripts: own }) => own?.map(({ start }) => (start ? `${name} ${start}` : name)) ?? name,
    ),
    targets,
    selfLabelled: transcripts.length > 0,
    sentences: haveSentences(transcripts),
  };
}

function haveSentences(transcripts: readonly TranscriptEntry[]): boolean {
  return areSentences(transcripts.flatMap(({ text }) => text || []));
}
