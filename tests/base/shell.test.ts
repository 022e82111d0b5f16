import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/base/shell.ts';

test('a shell gives each word back as it was', () => {
  const words = ['', 'two words', "it's", '$HOME', '*', '~', 'a\nb', 'back\\slash', 'größe', 'name:1=label'];
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellWord).join(' ')}`]);
  expect(String(printed).split('\0')).toEqual([...words, '']);
});

test('only a word that needs quotes gets them', () => {
  expect(['./a-run', 'name:1=label', '=x'].map(shellWord)).toEqual(['./a-run', 'name:1=label', "'=x'"]);
});
