import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { temporary } from '../cli/data-support.ts';
import { nervStudio } from '../support/executable.ts';
import { conformance, shared } from '../support/shared.ts';

const fsdd = (path) => shared('data/fsdd', path);
const DATA = [
  ['--feats', fsdd('train/feats.ark'), '--labels', fsdd('train/ali.pdf.ark')],
  ['--cv-feats', fsdd('cv/feats.ark'), '--cv-labels', fsdd('cv/ali.pdf.ark')],
].flat();

async function cvAccuracies(...args) {
  const path = temporary();
  expect(
    (await nervStudio(['train', '--out', path('run'), ...DATA, '--backend', 'wasm', ...args])).status,
  ).toBe(0);
  const lines = readFileSync(path('run/metrics.jsonl'), 'utf8').trim().split('\n');
  return lines
    .map((line) => JSON.parse(line))
    .flatMap(({ accepted, cvAccuracy }) => (accepted ? cvAccuracy : []));
}

conformance("spoken digits, where Kaldi's best cv accuracy is 81.3 %", () => {
  it('the default preset reaches 72 % in its first epoch and 81.5 % in the end', async () => {
    const accuracies = await cvAccuracies();
    expect(accuracies[0]).toBeGreaterThanOrEqual(0.72);
    expect(accuracies.at(-1)).toBeGreaterThanOrEqual(0.815);
  });

  it("NERV's rule with halving reaches 80 %", async () => {
    const settings = [
      'update.rule=nerv',
      'update.learningRate=4',
      'update.weightDecay=1e-6',
      'schedule.kind=halving',
    ];
    const accuracies = await cvAccuracies(
      '--epochs',
      '20',
      ...settings.flatMap((setting) => ['--set', setting]),
    );
    expect(accuracies.at(-1)).toBeGreaterThanOrEqual(0.8);
  });
});
