import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { textGridOf } from '../../src/formats/alignments.ts';
import { temporary } from '../cli/data-support.ts';
import { CONVERSATION } from '../formats/conversation.ts';
import { reportMissing } from '../support/tools.ts';

const lacksPraat = Boolean(spawnSync('praat', ['--version']).error);
if (lacksPraat) reportMissing('Praat opens our TextGrids', 'praat on the PATH');

test.skipIf(lacksPraat)('Praat opens our TextGrids, and finds every interval in them', () => {
  const path = temporary();
  writeFileSync(path('talk.TextGrid'), textGridOf(CONVERSATION, 'phones'));
  const script = `Read from file: "talk.TextGrid"
    tiers = Get number of tiers
    for tier to tiers
      name$ = Get tier name: tier
      appendInfo: name$, ": 0"
      intervals = Get number of intervals: tier
      for i to intervals
        label$ = Get label of interval: tier, i
        time = Get end time of interval: tier, i
        appendInfo: " [", label$, "] ", time
      endfor
      appendInfoLine: ""
    endfor`;
  writeFileSync(path('list.praat'), script);
  const listed = execFileSync('praat', ['--no-pref-files', '--utf8', '--run', path('list.praat')], {
    encoding: 'utf8',
  });
  expect(listed.trim().split('\n')).toEqual([
    'words: 0 [] 1.2 [say"ah"] 1.6 [] 2.2 [日本] 2.6 [] 5 [!x] 6 [] 7.5',
    'phones: 0 [] 1 [sil] 1.2 ["] 1.4 [ɑ̃] 1.6 [sil] 2.2 [日] 2.4 [𠀀] 2.6 [sil] 3 [] 5 [!] 5.5 [=] 6 [] 7.5',
    'words 2: 0 [] 2.3 [yes] 2.5 [] 7.5',
    'phones 2: 0 [] 2 [sil] 2.3 [j] 2.4 [s] 2.5 [sil] 2.8 [] 7.5',
  ]);
});
