import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { demo, expect, figures, fileRow, test } from './support/test.ts';

function written(name, content) {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

test.beforeEach(({ studio }) => studio.open());

test("a table's first rows are shown, and each column's use can be chosen", async ({ studio, page }) => {
  const rows = Array.from({ length: 40 }, (_, i) => [
    'FM'[+(i > 19)],
    i + 1,
    300 + i * i,
    0.5 + (i % 7),
    101 + 50 * (i % 3),
  ]);
  await studio.drop(written('vowels.csv', ['Gender,No.,F1,F2,Vowel', ...rows].join('\n')));
  const preview = page.getByRole('group', { name: /First rows of .*vowels.csv/ });
  await expect(preview.getByRole('row').nth(2)).toHaveText(/F.*2.*301.*1.5.*151/);
  await expect(preview.getByLabel('Use of No.')).toHaveValue('unused');

  await studio.button('Train').click();
  await expect(studio.problem).toContainText('Answer this first');
  await page.getByRole('radio', { name: 'leaving it out' }).click();
  await page.getByRole('radio', { name: 'the column "Vowel"' }).click();
  await page.getByRole('radio', { name: 'separate examples' }).check();
  await expect(page.getByRole('figure').getByText('3 classes')).toBeVisible();
  await expect(figures(studio, 'Width').first()).toHaveText('2');
  await page.screenshot({ path: test.info().outputPath('columns.png') });

  await preview.getByLabel('Use of F2').selectOption('unused');
  await expect(figures(studio, 'Width').first()).toHaveText('1');
});

test('Check again reads a file that was mended on disk, and a set can be ignored', async ({
  studio,
  page,
}) => {
  const folder = test.info().outputPath('exp');
  for (const set of ['train', 'test']) cpSync(demo('cv'), `${folder}/${set}`, { recursive: true });
  const labels = readFileSync(demo('cv/phones.ark'));
  writeFileSync(`${folder}/train/phones.ark`, labels.subarray(0, -50));
  await studio.drop(folder);
  await expect(page.getByRole('radiogroup')).toContainText(/train\/phones\.ark, entry.*truncated/);

  writeFileSync(`${folder}/train/phones.ark`, labels);
  await studio.button('Check again').click();
  await expect(page.getByRole('radiogroup')).toHaveCount(0);
  await fileRow(studio, '1/exp/test/feats.ark').getByRole('button', { name: 'Ignore' }).click();
  await expect(figures(studio, 'Utterances')).toHaveText(['44', '5']);
});

test('a setting that cannot apply is named, and cleared with a click', async ({ studio, page }) => {
  await studio.set('Label for gaps', 'sil');
  await expect(page.getByRole('radiogroup')).toContainText(
    '“Label for gaps” cannot apply: no labels have times.',
  );
  await page.getByRole('radio', { name: 'Clear it' }).click();
  expect(await studio.checked()).toBe('ready');
});
