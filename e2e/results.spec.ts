import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Random } from '../src/base/random.ts';
import { demo, expect, test } from './support/test.ts';
import { inspect, trainBriefly } from './support/views.ts';

const rows = (page, name) => page.getByRole('table', { name }).locator('tbody tr');
const list = (page, name) => page.getByRole('radio', { name, exact: true }).check();

test('the results are those of the run, and a confusion opens its examples', async ({ studio, page }) => {
  await studio.open();
  await studio.tab('Results');
  await expect(page.getByText('Train a model, or drop one.')).toBeVisible();
  await studio.tab('Curves');
  await trainBriefly(studio);
  const accuracy = await studio.figure('cvAccuracy');
  await studio.tab('Results');
  await expect(page.getByTestId('result-accuracy')).toHaveText(`${accuracy.toFixed(2)} %`);
  await inspect(page, 'summary', '.bottom-panel');

  const [name, frames] = await rows(page, 'Confusions').first().locator('th, td').allInnerTexts();
  await studio.button(name).click();
  await expect(page.getByText(name.replace('→', 'taken for'))).toBeVisible();
  const counts = await rows(page, 'Examples').getByRole('cell').allInnerTexts();
  expect(counts.reduce((sum, count) => sum + Number(count), 0)).toBe(Number(frames));
  await expect(page.getByRole('img', { name: /^Over time: features, labels/ })).toBeVisible();

  await studio.button('Back to the lists').click();
  await list(page, 'Utterances');
  await studio.field('Filter').fill('conf-waitforleader');
  await studio.button('conf-waitforleader').click();
  await studio.button('Play').click();
  await expect(page.locator('.playhead')).toBeVisible();
  await inspect(page, 'example', '.bottom-panel');
  await expect(studio.button('Play')).toBeVisible();

  await studio.field('Scored set').selectOption('train');
  await expect(page.locator('.result-figures')).toContainText('123,777');
});

test('recordings are scored by speaker, on a cv set that is split off, and can be played', async ({
  studio,
  page,
}, info) => {
  const folder = info.outputPath('takes');
  const sources = { muted: 'conf-muted', locked: 'confbridge-lock-in' };
  const speakers = [];
  for (const [label, recording] of Object.entries(sources)) {
    mkdirSync(`${folder}/${label}`, { recursive: true });
    for (const speaker of ['ann', 'bob', 'cy']) {
      // Equal recordings would be taken for copies, and kept on one side.
      const sound = readFileSync(demo(`recordings/${recording}.wav`)).fill(speaker, 5000, 5020);
      writeFileSync(`${folder}/${label}/${speaker}-${label}.wav`, sound);
      speakers.push(`${speaker}-${label} ${speaker}\n`);
    }
  }
  writeFileSync(`${folder}/utt2spk`, speakers.join(''));
  await studio.open();
  await studio.field('Preset').selectOption('quick');
  await studio.drop(folder);
  await page.getByRole('radio', { name: /folder/ }).check();
  await expect(page.getByTestId('split')).toHaveText(
    /by speaker \(split seed 1\)\. Held out: (ann|bob|cy)\./,
  );
  await trainBriefly(studio);
  await expect(page.getByTestId('cv-caveat')).toHaveCount(0);
  await page.getByText('Validation', { exact: true }).click();
  await studio.field('Split off validation data by').selectOption('utterance');
  await studio.train();
  await expect(page.getByTestId('cv-caveat')).toHaveText('shared speakers');
  await inspect(page, 'curves', '.bottom-panel');
  const accuracy = await studio.figure('cvAccuracy');
  const headline = await page.getByTestId('cvUtteranceAccuracy').innerText();
  await studio.tab('Runs');
  await expect(rows(page, 'Runs').first()).toContainText(/shared speakers (0|100)\.00 %/);
  await studio.tab('Results');
  await expect(page.getByTestId('result-utterance-accuracy')).toHaveText(headline);
  await expect(page.getByTestId('result-accuracy')).toHaveText(`${accuracy.toFixed(2)} %`);
  await studio.field('Scored set').selectOption('train and cv');
  await list(page, 'Speakers');
  await expect(rows(page, 'Speakers')).toHaveCount(3);
  await list(page, 'Classes');
  await studio.button('locked').click();
  await expect(rows(page, 'Examples')).toHaveCount(3);
  await expect(studio.button('Play')).toBeVisible();
});

test('a matrix of 3,000 classes is zoomed and opened by mouse and keyboard', async ({
  studio,
  page,
}, info) => {
  const random = new Random(1, 'frames');
  const keys = Array.from({ length: 40 }, (_, u) => u);
  const labelsOf = (u) => Array.from({ length: 300 }, (_, t) => (300 * u + t) % 3000);
  const frameOf = (label) =>
    [1, 7, 50, 400]
      .flatMap((period) => [Math.sin(label / period), Math.cos(label / period)])
      .map((value) => (value + 0.1 * random.uniform()).toFixed(3))
      .join(' ');
  writeFileSync(
    info.outputPath('feats.ark'),
    keys.map((u) => `u${u} [\n${labelsOf(u).map(frameOf).join('\n')} ]\n`).join(''),
  );
  writeFileSync(info.outputPath('ali.ark'), keys.map((u) => `u${u} ${labelsOf(u).join(' ')}\n`).join(''));
  await studio.open();
  await studio.drop(info.outputPath('feats.ark'), info.outputPath('ali.ark'));
  await trainBriefly(studio);
  await studio.tab('Results');
  await studio.field('Scored set').selectOption('train and cv');
  await expect(page.locator('.result-figures')).toContainText('12,000');
  await studio.button('Enlarge the panel').click();
  await inspect(page, 'many-classes', '.bottom-panel');
  const matrix = page.getByRole('application', { name: /^Confusion matrix/ });
  for (let click = 0; click < 4; click++) await matrix.click({ position: { x: 120, y: 120 } });
  await expect(page.getByText(/^\d+ taken for \d+$/)).toBeVisible();

  await studio.button('Back to the lists').click();
  await list(page, 'Classes');
  await studio.field('Filter').fill('2998');
  await studio.button('2998').click();
  await expect(rows(page, 'Examples')).toHaveCount(4);
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowLeft', 'Enter']) await matrix.press(key);
  await expect(page.getByText('2999 taken for 2997')).toBeVisible();
});
