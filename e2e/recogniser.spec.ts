import { copyFileSync, writeFileSync } from 'node:fs';
import { demo, downloaded, expect, test } from './support/test.ts';

test('a visitor watches the recogniser learn, reads its errors and transcribes a recording', async ({
  studio,
  page,
}) => {
  test.setTimeout(600_000);
  const fetched: string[] = [];
  page.context().on('request', (request) => fetched.push(request.url()));
  await studio.open();
  expect(fetched.join()).not.toContain('an4');
  expect(await (await page.request.get('service-worker.js')).text()).not.toContain('an4');

  await studio.button('Recordings with transcripts').click();
  await expect(page.getByText('Carnegie Mellon')).toBeVisible();
  await studio.train();
  const samples = page.getByRole('figure', { name: 'Held-out utterances' });
  const right = samples.getByTestId('heard').locator('b');
  await expect(samples).toContainText('epoch 12');
  const learnt = await right.count();
  expect(learnt).toBeGreaterThan(10);
  await samples.getByLabel('Epoch shown').fill('0');
  expect(await right.count()).toBeLessThan(learnt / 3);
  await samples.getByRole('button', { name: /^Play/ }).last().click();
  await expect(samples.getByRole('button', { name: /^Silence/ })).toBeVisible();

  await studio.tab('Results');
  const wordErrors = async () => parseFloat(await page.getByTestId('result-word-errors').innerText());
  const searched = await wordErrors();
  expect(searched).toBeLessThan(35);
  const utterances = page.getByRole('list', { name: 'Utterances' }).getByRole('listitem');
  await expect(utterances).toHaveCount(89);
  await expect(utterances.first().locator('del').first()).toBeVisible();
  const speakers = page.getByRole('table', { name: 'Speakers' }).getByRole('button');
  await expect(speakers).toHaveCount(7);
  await speakers.getByText('msjm').click();
  await studio.field('Filter').fill('CEN8');
  await expect(utterances).toHaveCount(1);
  await studio.button('Play msjm-cen8').click();
  await expect(studio.button('Silence msjm-cen8')).toBeVisible();

  await studio.field('Decoding').selectOption('Greedy');
  await expect.poll(wordErrors).toBeGreaterThan(searched);
  const lm = test.info().outputPath('two.arpa');
  writeFileSync(lm, '\\data\\\nngram 1=2\n\\1-grams:\n-0.3 ONE\n-0.3 TWO\n\\end\\\n');
  await studio.pick('ARPA model…', lm);
  await expect(page.getByText('It has no <unk>')).toBeVisible();
  await expect(utterances.locator('ins').filter({ hasNotText: /^(one|two)$/ })).toHaveCount(0);

  copyFileSync(lm, test.info().outputPath('dropped.arpa'));
  await studio.drop(test.info().outputPath('dropped.arpa'));
  await studio.field('Decoding').selectOption('With dropped.arpa');
  await expect(page.getByText('It has no <unk>')).toBeVisible();

  await studio.field('Decoding').selectOption('Known words');
  await studio.pick('Transcribe…', demo('an4/cv.opus'));
  await expect(page.getByRole('dialog')).toContainText('one five two');
  const { name, bytes } = await downloaded(studio, 'SRT');
  expect(name).toBe('cv.srt');
  expect(String(bytes)).toMatch(/^1\n00:00:00,\d{3} --> [^]*\n00:03:3\d,\d{3} --> /);
});
