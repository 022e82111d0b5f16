// Labels name files, and seldom with the same folders or ending as the features have.
import { countWhile } from '../../base/lists.ts';
import type { TimedLabel } from '../../formats/spans.ts';
import type { TranscriptEntry } from '../../formats/transcripts/entry.ts';
import { commonFolder } from '../files/paths.ts';
import type { Intake } from '../importer.ts';
import { Keys } from '../index/keys.ts';
import { NameIndex } from './pairing.ts';

/** An utterance within its file. */
export interface Part {
  readonly key: string;
  readonly frames?: number;
  /** For a segment of a recording, in seconds. */
  readonly start?: number;
  readonly end?: number;
  /** From 0, if the data's own files choose one of several. */
  readonly channel?: number;
  /** The one whose times it was cut by. */
  readonly transcript?: TranscriptEntry;
}

/** A file that utterances came from. */
export interface Origin {
  /** Its path with no ending, or its name in a list. */
  readonly name: string;
  readonly parts: readonly Part[];
  readonly sampleRate?: number;
}

/** What the labels of one set can refer to, by name. An utterance that came from no file stands for itself. */
export function originsOf(intake: Intake): Map<string, Origin> {
  const origins = new Map<string, Origin>();
  const covered = new Keys();
  // Further streams have the same keys as the first.
  for (const origin of intake.origins.filter(({ parts }) => parts.length > 0)) {
    if (covered.find(origin.parts[0].key) < 0) origins.set(origin.name, origin);
    for (const { key } of origin.parts) covered.add(key);
  }
  const own = (key: string, frames?: number): void => {
    if (!origins.has(key)) origins.set(key, { name: key, parts: [{ key, frames }] });
  };
  for (const key of intake.keys()) if (covered.find(key) < 0) own(key);
  for (const { parts } of origins.values()) {
    if (parts.length > 1 || parts[0].start !== undefined)
      for (const part of parts) own(part.key, part.frames);
  }
  return origins;
}

/** Finds the origins that the names in files of labels stand for. */
export class OriginIndex {
  readonly byName: ReadonlyMap<string, Origin>;
  /** The deepest that holds them all. */
  readonly folder: string;
  readonly #names: NameIndex;

  constructor(byName: ReadonlyMap<string, Origin>) {
    this.byName = byName;
    this.folder = byName.size > 0 ? commonFolder([...byName.keys()]) : '';
    this.#names = new NameIndex(byName.keys());
  }

  /** The origin of each of these names that has one. */
  pair(labels: Iterable<string>): Map<string, Origin> {
    const paired = new Map<string, Origin>();
    for (const [label, name] of this.#names.pair(labels)) paired.set(label, this.byName.get(name)!);
    return paired;
  }
}

/** Of a set whose features are all in. */
export function originIndexOf(intake: Intake): OriginIndex {
  return intake.once(indexOrigins);
}

function indexOrigins(intake: Intake): OriginIndex {
  return new OriginIndex(originsOf(intake));
}

/** The check lists these beside the utterances that lack labels, which shows how the two are named. */
export async function noteUnmatched(
  intake: Intake,
  names: Iterable<string>,
  served?: ReadonlyMap<string, unknown>,
): Promise<void> {
  for (const name of names) {
    if (!served?.has(name) && !intake.has(name)) await intake.addLabels(name, { kind: 'timed', spans: [] });
  }
}

/** `labels` are in seconds from the start of the origin. Each of its segments gets those that it overlaps. */
export async function addTimed(intake: Intake, origin: Origin, labels: readonly TimedLabel[]): Promise<void> {
  const within = origin.parts.length > 1 ? finderOf(labels) : () => labels;
  for (const { key, start = 0, end = Infinity } of origin.parts) {
    const spans = within(start, end)
      .filter((label) => label.end >= start && label.start <= end)
      // A word is said in only one segment: that of its middle.
      .filter(
        (label) =>
          !intake.frontEnd.text ||
          (label.start + label.end >= 2 * start && label.start + label.end < 2 * end),
      )
      .map((label) => ({
        name: label.name,
        start: Math.max(0, label.start - start),
        end: Math.min(end, label.end) - start,
      }));
    await intake.addLabels(key, { kind: 'timed', spans, gap: intake.frontEnd.gapLabel });
  }
}

/** Narrows many labels down to the run of them that can overlap a time. */
function finderOf(labels: readonly TimedLabel[]): (start: number, end: number) => readonly TimedLabel[] {
  const sorted = labels.toSorted((a, b) => a.start - b.start);
  let latest = 0;
  const reached = sorted.map(({ end }) => (latest = Math.max(latest, end)));
  return (start, end) =>
    sorted.slice(
      countWhile(reached, (time) => time < start),
      countWhile(sorted, (label) => label.start <= end),
    );
}
