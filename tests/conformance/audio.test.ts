import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { distance, matricesOf } from '../data/support.ts';
import { conformance, shared } from '../support/shared.ts';
import { disk } from './sources-support.ts';

const audio = (name = '') => shared('data/kaldi/audio', name);
const OPTIONS = {
  mfcc: {},
  mfcc_c0: { useEnergy: false },
  mfcc_nosnip: { snipEdges: false, windowType: 'hamming' },
  fbank: { features: 'fbank' },
  fbank40: { features: 'fbank', melBins: 40, useEnergy: true, lowFreq: 40, highFreq: -200 },
};

conformance('the audio front end', () => {
  test("gives each of Kaldi's reference files", async () => {
    const names = readdirSync(audio()).filter((name) => name.endsWith('.txt'));
    expect(names).toHaveLength(7);
    for (const name of names) {
      const [rate, kind] = name.split('.');
      const [[, ours]] = await matricesOf(audio(`${rate}.wav`), disk, {}, { audio: OPTIONS[kind] });
      const [[, expected]] = await matricesOf(audio(name), disk);
      expect(distance(ours, expected), name).toBeLessThan(kind.startsWith('mfcc') ? 2e-4 : 2e-5);
    }
  });

  test("with CMVN and deltas gives FSDD's features, but for their compression", async () => {
    const set = (name) => shared('data/fsdd/test', name);
    const frontEnd = { audio: OPTIONS.mfcc_c0, cmvn: 'mean', deltas: 2 };
    const ours = await matricesOf(
      set('wav.scp'),
      disk,
      { cmvn: set('cmvn.ark'), utt2spk: set('utt2spk') },
      frontEnd,
    );
    expect(distance(ours, await matricesOf(set('feats.ark'), disk))).toBeLessThan(0.365);
  });
});
