// The user's recordings of noise, as the filterbanks that augmentation mixes in.
import { UserError } from '../../base/errors.ts';
import { sampleEvenly } from '../../base/lists.ts';
import { joinedAll, type Matrix } from '../../base/matrix.ts';
import { openSound } from '../../formats/audio/sound.ts';
import { FeatureExtractor } from '../audio/extractor.ts';
import type { ResolvedAudio } from '../audio/options.ts';
import { Resampler } from '../audio/resampler.ts';
import { formatOf } from '../files/format.ts';
import type { InputFiles } from '../files/input-files.ts';

/** All the files share this many seconds, which take 29 MB as 40 bands. */
const MOST_SECONDS = 1800;
const MOST_FILES = 600;

/** A folder may hold notes too. */
export async function readNoise(
  paths: readonly string[],
  inputs: InputFiles,
  audio: ResolvedAudio,
): Promise<Matrix[]> {
  const members: string[] = [];
  for (const path of paths) {
    const before = members.length;
    for (const member of sampleEvenly(await inputs.expand(path), MOST_FILES))
      if (formatOf(await inputs.sample(member)) === 'recording') members.push(member);
    if (members.length === before)
      throw new UserError(`${path} is given as noise, but holds no recording. Remove it.`);
  }
  const chosen = sampleEvenly(members, MOST_FILES);
  const extractor = await FeatureExtractor.create(audio);
  const noise: Matrix[] = [];
  for (const member of chosen) {
    const { sampleRate, blocks } = await openSound(await inputs.open(member), 'mean');
    const parts: Float32Array[] = [];
    let room = Math.ceil((sampleRate * MOST_SECONDS) / chosen.length);
    for await (const block of blocks()) {
      parts.push(block.slice(0, room));
      if ((room -= block.length) <= 0) break;
    }
    const resampler =
      sampleRate === audio.sampleRate ? undefined : await Resampler.create(sampleRate, audio.sampleRate);
    const samples = joinedAll(parts);
    noise.push(extractor.compute(resampler?.apply(samples) ?? samples));
  }
  // A muted microphone's zeros would be scaled up into a hum that no room has.
  return noise.filter(({ data }) => data.some((energy) => energy > 0));
}
