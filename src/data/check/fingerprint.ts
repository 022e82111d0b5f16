// Digests of what a run learns from and is judged on. Paths, keys and the test set have no part in them.
import { digest, digestOfText } from '../../base/digest.ts';
import type { Matrix } from '../../base/matrix.ts';
import type { Classes } from '../types.ts';
import type { Part } from './parts.ts';

/** By what each stands for, in words that a message can use. */
export type Fingerprint = Readonly<Record<string, number>>;

export function fingerprintOf(
  parts: readonly Part[],
  classes: Classes,
  keepProportion: number,
  classCounts: Float32Array | undefined,
  noise: readonly Matrix[],
): Fingerprint {
  const fingerprint: Record<string, number> = {
    classes: digestOfText(JSON.stringify([classes.count, classes.names])),
  };
  for (const { name, set, scan } of parts.filter((part) => part.name !== 'test')) {
    const { utterances, facts } = scan;
    const ofEach = (value: (utterance: number) => number, before?: number): number =>
      digest(Float64Array.from(utterances, value), before);
    let features = ofEach(
      (u) => facts.get(u, 'content'),
      ofEach((u) => facts.get(u, 'otherStreams')),
    );
    // The digests are of stored values. The moments show what the front end makes of them.
    for (const moments of scan.moments.values()) {
      const { mean, variance } = moments.result();
      features = digest(mean, digest(variance, features));
    }
    // Which frames are drawn follows from an utterance's number.
    fingerprint[`${name} features`] = keepProportion % 1 === 0 ? features : digest(utterances, features);
    fingerprint[`${name} labels or frame weights`] = ofEach((u) => facts.get(u, 'labels'));
    const { lattices } = set.index;
    if (lattices) fingerprint[`${name} lattices`] = ofEach((u) => lattices.digestOf(u));
  }
  if (classCounts) fingerprint['class counts'] = digest(classCounts);
  if (noise.length > 0)
    fingerprint['recordings of noise'] = noise.reduce((before, { data }) => digest(data, before), 0);
  return fingerprint;
}
