// Windows takes `/` as well, so once the backslashes are gone, this machine's files can stand in for its own.
import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { fileFormatOf } from '../../src/cli/feature-output.ts';
import { modelPaths } from '../../src/node/run-files.ts';
import { archiveToWrite, pathsToRead } from '../../src/node/specifiers.ts';
import { withAbsolutePaths } from '../../src/cli/train/project-file.ts';
import { createProject } from '../../src/library/training.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { archiveOf } from '../data/support.ts';
import { temporary } from './data-support.ts';

vi.mock('node:path', async (original) => {
  const { win32, posix } = await original();
  // Only what is joined goes straight to the real file system.
  return { ...win32, join: posix.join };
});

const backslashed = (path) => path.replaceAll('/', '\\');

test.each([
  ['C:\\data\\feats.ark', 'C:/data/feats.ark'],
  ['c:feats.ark', 'c:feats.ark'],
  ['ark,t:d:\\my data\\ali.txt', 'd:/my data/ali.txt'],
  ['scp:..\\train\\feats.scp', '../train/feats.scp'],
  ['\\\\server\\share\\feats.ark', '//server/share/feats.ark'],
  ['C:\\takes\\**\\*.wav', 'C:/takes/**/*.wav'],
])('%s is read as %s', (specifier, path) => expect(pathsToRead(specifier)).toEqual([path]));

test('a drive is no prefix of an output, and a dot in a folder no ending', () => {
  expect(archiveToWrite('t:\\exp.v2\\out')).toEqual({ path: 't:\\exp.v2\\out', text: false });
  expect(archiveToWrite('ark,scp:C:\\a.ark,D:\\a.scp')).toMatchObject({
    path: 'C:\\a.ark',
    script: 'D:\\a.scp',
  });
  expect(['C:\\out.npy', 'htk:C:\\out', 'C:\\a.csv\\out'].map(fileFormatOf)).toEqual([
    'npy',
    'htk',
    undefined,
  ]);
});

test('the files of models and projects get slashes', () => {
  expect(modelPaths('C:\\exp\\net.lua', { params: ['..\\a.nerv'] })).toEqual(['C:/exp/net.lua', '../a.nerv']);
  const project = { ...defaultProject(), start: { files: ['..\\old\\final.nerv'] } };
  expect(withAbsolutePaths(project, 'C:\\exp\\run').start.files).toEqual(['C:/exp/old/final.nerv']);
});

test('patterns and --data find their files', async () => {
  const at = temporary();
  mkdirSync(at('corpus'));
  const [feats, labels] = ['corpus/feats.1.ark', 'corpus/ali.txt'].map(at);
  writeFileSync(
    feats,
    await archiveOf([
      ['a', [[1.5], [2.5]]],
      ['b', [[3.5], [4.5]]],
    ]),
  );
  writeFileSync(labels, 'a 0 1\nb 1 0\n');
  expect(pathsToRead(`ark:${backslashed(at('corpus/feats.*.ark'))}`)).toEqual([feats]);
  const { data } = await createProject({ data: [backslashed(at('corpus/'))] });
  expect(data.files.map(({ path }) => path).sort()).toEqual([labels, feats]);
});
