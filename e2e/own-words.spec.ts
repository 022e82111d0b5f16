import { mkdirSync, writeFileSync } from 'node:fs';
import { nervStudio } from '../tests/support/executable.ts';
import { FAKE_MICROPHONE, recordRoom, recordWord, say, spoken, wordRow } from './support/microphone.ts';
import { reopening } from './support/runs.ts';
import { downloaded, expect, exported, figures, test } from './support/test.ts';
import { inspect } from './support/views.ts';

test.use(FAKE_MICROPHONE);

async function written(path, words, seed) {
  const full = test.info().outputPath(path);
  mkdirSync(full.slice(0, full.lastIndexOf('/')), { recursive: true });
  writeFileSync(full, await spoken(words, { seed, pause: 1 }));
  return full;
}

test('words are recorded, trained and heard, and the threshold and the false alarms are kept', async ({
  studio,
  page,
}) => {
  await studio.open();
  await studio.button('My own words').click();
  await recordWord(studio, 'be quiet', 'muted');
  await recordWord(studio, 'занят', 'busy');
  await recordRoom(studio);
  expect(await studio.checked()).toBe('ready');
  await studio.button('Network and settings').click();
  await studio.set('Epochs', 60);
  await studio.button('Network and settings').click();
  await studio.train();

  await studio.button('Listen').click();
  await say(['busy', 'muted'], { seed: 2, pause: 1.5 });
  await studio.button('Use the microphone').click();
  await expect(page.getByTestId('heard')).toContainText(['be quiet', 'занят']);
  await inspect(page, 'listen', 'body');

  await studio.button('Results').click();
  await expect(page.getByTestId('missed')).toContainText(/0 of \d+ clips held out/);
  await expect(page.getByTestId('false-alarms')).toContainText('Not measured');
  // Its words stand in for false alarms, which so small a test cannot count on.
  await studio.pick('Find false alarms…', await written('radio.wav', ['busy', 'muted', 'busy'], 3));
  await expect(page.getByTestId('false-alarms')).toContainText(/[3-9] in only 10 s/);
  const alarms = page.getByRole('table', { name: 'False alarms' });
  await alarms.getByRole('button', { name: 'Play' }).first().click();
  await alarms.getByRole('button', { name: 'Not a word' }).first().click();
  await expect(wordRow(studio, 'Other speech')).toContainText('0:0');
  expect(await studio.checked()).toBe('ready');
  await expect(alarms.getByRole('button', { name: /Added|Not a word/ })).toContainText([
    'Added',
    'Not a word',
  ]);
  await inspect(page, 'results', 'body');

  const threshold = page.getByTestId('threshold');
  const trained = await threshold.innerText();
  await page.getByRole('img', { name: 'Missed words against' }).click({ position: { x: 45, y: 20 } });
  await expect(threshold).not.toHaveText(trained);
  await studio.field('Threshold').press('Home');
  await studio.field('Threshold').press('ArrowRight');
  await expect(threshold).toHaveText('0.125');
  await studio.reload();
  expect((await exported(studio)).model.threshold).toBeCloseTo(0.125, 3);
  await studio.tab('Listen');
  await studio.pick('Choose a recording', await written('one.wav', ['muted'], 4));
  await expect(page.getByText('with a score of 0.12 or more')).toBeVisible();

  await written('more/call/1.wav', ['call'], 5);
  await studio.drop((await written('more/call/2.wav', ['call'], 6)).replace('/2.wav', ''));
  await expect(wordRow(studio, 'call')).toContainText('in your files');
  await expect(page.getByText('4 classes')).toBeVisible();

  const zip = await downloaded(studio, 'Download clips');
  const { stdout, status } = await nervStudio(['info', zip.path]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/labels .*be quiet, занят/)]);
  page.once('dialog', (dialog) => dialog.accept());
  await reopening(studio, () => studio.button('Archives with alignments').click());
  await studio.drop(zip.path);
  await expect(studio.button('My own words')).toHaveAttribute('aria-pressed', 'true');
  expect(await studio.checked()).toBe('ready');
  const counts = await figures(studio, 'Utterances').allInnerTexts();
  expect(Number(counts[0]) + Number(counts[1])).toBe(21);
  await inspect(page, 'dropped', 'body');
});
