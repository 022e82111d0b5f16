// What a set's other files say about the channels of its recordings.
import { type ByChannel, channelNumbers, readRecordingChannels } from '../../formats/audio/channels.ts';
import { readCtm } from '../../formats/spans.ts';
import { formatOf } from '../files/format.ts';
import { baseName, stemOf } from '../files/paths.ts';
import type { Intake } from '../importer.ts';

/** The channels of a recording that are in use, by name. None if nothing chooses any. */
type NamedChannels = (key: string) => ReadonlyMap<string, number>;

/** The recording that each file and channel of a CTM stands for. */
export async function recordingsByChannel(intake: Intake): Promise<ByChannel<string>> {
  const recordings: ByChannel<string> = new Map();
  for await (const file of intake.sideFiles('reco2file-and-channel'))
    await readRecordingChannels(file, recordings);
  return recordings;
}

export async function namedChannels(intake: Intake): Promise<NamedChannels> {
  const named = new Map<string, Map<string, number>>();
  for await (const file of intake.sideFiles('labels')) {
    if (formatOf(file) !== 'ctm') continue;
    for (const [name, channels] of await readCtm(file)) {
      const numbers = channelNumbers(channels.keys());
      for (const key of [stemOf(name), name]) named.set(key, numbers);
    }
  }
  for (const channels of (await intake.once(recordingsByChannel)).values()) {
    for (const [name, number] of channelNumbers(channels.keys()))
      named.set(channels.get(name)!, new Map([[name, number]]));
  }
  return (key) => named.get(key) ?? named.get(baseName(key)) ?? new Map();
}
