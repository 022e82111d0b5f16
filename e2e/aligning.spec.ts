import { execFileSync } from 'node:child_process';
import { unzipSync } from 'fflate';
import { EXECUTABLE } from '../tests/support/executable.ts';
import { toneSpeaker } from '../tests/support/tones.ts';
import { downloaded, expect, test } from './support/test.ts';

test('a recogniser aligns a dropped folder: the worst fit first, words to hear, and files to take away', async ({
  studio,
  page,
}) => {
  const path = (name = '') => test.info().outputPath(name);
  const { write, record, training } = toneSpeaker(path());
  execFileSync(process.execPath, [EXECUTABLE, ...training()], { stdio: 'pipe' });
  execFileSync(process.execPath, [EXECUTABLE, 'convert', path('run'), path('tones.nerv')], { stdio: 'pipe' });
  for (const [name, sound, text] of [
    ['one', 'cab--dc---bad', 'cab dc bad'],
    ['two', 'db--cad', 'db cad'],
    ['wrong', 'cab--cab--dc', 'db bad a'],
    ['short', 'a', 'cab bad cad cab bad cad'],
  ]) {
    record(`new/${name}.wav`, sound);
    write(`new/${name}.txt`, text);
  }

  await studio.open();
  await studio.drop(path('new'));
  await studio.checked();
  await studio.drop(path('tones.nerv'));
  await studio.tab('Align');
  await expect(page.getByTestId('aligned')).toHaveText('3 utterances aligned, and 1 not');
  await expect(page.getByRole('list', { name: 'Not aligned' })).toContainText(/short.*Its text needs/);
  const aligned = page.getByRole('list', { name: 'Aligned utterances' }).getByRole('button');
  await expect(aligned.first()).toHaveText('wrong');

  await aligned.getByText('one').click();
  const words = page.getByRole('group', { name: 'words' }).getByRole('button');
  await expect(words).toHaveText(['cab', 'dc', 'bad']);
  await expect(page.getByRole('group', { name: 'letters' }).getByRole('button')).toHaveCount(8);
  await words.last().click();
  await expect(words.last()).toHaveAttribute('aria-pressed', 'true');
  await expect(words.last()).toHaveAttribute('aria-pressed', 'false');

  const grids = unzipSync((await downloaded(studio, 'TextGrids')).bytes);
  expect(Object.keys(grids)).toEqual(['one.TextGrid', 'two.TextGrid', 'wrong.TextGrid']);
  expect(new TextDecoder().decode(grids['two.TextGrid'])).toContain('text = "cad"');
  expect(String((await downloaded(studio, 'CTM')).bytes)).toMatch(/^one 1 0\.1\d\d 0\.3\d\d cab /);
});
