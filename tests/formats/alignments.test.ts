import { expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { pathMaker } from '../../src/data/files/paths.ts';
import { ctmOf, textGridOf } from '../../src/formats/alignments.ts';
import { readTextGrid } from '../../src/formats/textgrid.ts';
import { CONVERSATION } from './conversation.ts';

test('a TextGrid has pauses inside the segments only, and further tiers where people talk at once', async () => {
  const tiers = await readTextGrid(
    memorySource('grid', new TextEncoder().encode(textGridOf(CONVERSATION, 'phones'))),
  );
  const lines = tiers.map(
    ({ name, labels }) => `${name}: ${labels.map((own) => `${own.start} ${own.name} ${own.end}`).join(', ')}`,
  );
  expect(lines).toEqual([
    'words: 1.2 say"ah" 1.6, 2.2 日本 2.6, 5 !x 6',
    'phones: 1 sil 1.2, 1.2 " 1.4, 1.4 ɑ̃ 1.6, 1.6 sil 2.2, 2.2 日 2.4, 2.4 𠀀 2.6, 2.6 sil 3, 5 ! 5.5, 5.5 = 6',
    'words 2: 2.3 yes 2.5',
    'phones 2: 2 sil 2.3, 2.3 j 2.4, 2.4 s 2.5, 2.5 sil 2.8',
  ]);
});

test('a CTM has the times and channels of the recording', () => {
  expect(ctmOf(CONVERSATION, 'words').split('\n')).toEqual([
    'a_talk 1 1.200 0.400 say"ah" 0.500',
    'a_talk 1 2.200 0.400 日本 0.500',
    'a_talk 2 2.300 0.200 yes 0.500',
    'a_talk 1 5.000 1.000 !x 0.500',
    '',
  ]);
  expect(ctmOf(CONVERSATION, 'tokens')).toMatch(/^a_talk 1 1.000 0.200 sil\na_talk 1 1.200 0.200 "\n/);
});

test('names become paths of their own, inside the folder', () => {
  const names = ['a/b', 'A/B', '../../up', '/root', 'c:\\d', '.hidden', '/', 'c__d'];
  expect(names.map(pathMaker('.x'))).toEqual([
    'a/b.x',
    'A/B~2.x',
    '__/__/up.x',
    'root.x',
    'c__d.x',
    '_hidden.x',
    '_.x',
    'c__d~2.x',
  ]);
});
