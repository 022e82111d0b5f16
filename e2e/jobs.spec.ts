import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { demo, expect, figures, test } from './support/test.ts';
import { inspect } from './support/views.ts';

/** A folder for each of two words, or a text file beside each recording. */
function corpus(kind) {
  const folder = test.info().outputPath(kind);
  for (const [word, name, text] of [
    ['yes', 'conf-muted', 'you are now muted'],
    ['no', 'call-fwd-on-busy', 'call forward on busy'],
  ]) {
    for (const take of [1, 2, 3]) {
      const [within, stem] = kind === 'words' ? [`${folder}/${word}`, take] : [folder, `${word}${take}`];
      mkdirSync(within, { recursive: true });
      writeFileSync(
        `${within}/${stem}.wav`,
        readFileSync(demo(`recordings/${name}.wav`)).fill(take, 5000, 5020),
      );
      if (kind !== 'words') writeFileSync(`${within}/${stem}.txt`, text);
    }
  }
  return folder;
}

const layer = (page, name) =>
  page.getByRole('application', { name: 'Layers' }).getByText(name, { exact: true });

async function expectJob(studio, title, width) {
  await expect(studio.button(title)).toHaveAttribute('aria-pressed', 'true');
  await expect(figures(studio, 'Width').first()).toHaveText(width);
  expect(await studio.checked()).toBe('ready');
}

test('the labels choose the job and its preset, which can be undone, and a setting of the user’s stays', async ({
  studio,
  page,
}) => {
  await studio.open();
  await inspect(page, 'first', 'body');
  await studio.set('Epochs', 3);
  await studio.drop(corpus('words'));
  await expectJob(studio, 'My own words', '40');
  const advanced = page.getByRole('tab', { name: /Profile|Combine|Benchmark/ });
  await expect(advanced).toHaveCount(0);
  await studio.button('Network and settings').click();
  await expect(advanced).toHaveCount(3);
  await expect(layer(page, 'Margin')).toBeVisible();
  await expect(studio.field('Epochs')).toHaveValue('3');
  await studio.button('Network and settings').click();
  await studio.button('Keep the earlier network').click();
  await expect(studio.field('Width 1')).toHaveValue('256');
  await expectJob(studio, 'My own words', '13');

  await studio.button('Remove all and use the demo').click();
  await expectJob(studio, 'Archives with alignments', '13');
  await studio.drop(corpus('texts'));
  await expectJob(studio, 'Recordings with transcripts', '40');
  await inspect(page, 'transcripts', 'body');
  await studio.button('Remove all and use the demo').click();
  await expectJob(studio, 'Archives with alignments', '13');
  await expect(studio.field('Width 1')).toHaveValue('256');
});

test('a network that the user has edited stays, and the picker brings a preset’s front end', async ({
  studio,
  page,
}) => {
  await studio.open();
  await studio.setHidden([16]);
  await studio.drop(corpus('words'));
  await expectJob(studio, 'My own words', '13');
  await expect(studio.field('Width 1')).toHaveValue('16');
  await studio.field('Preset').selectOption('keywords');
  await expect(layer(page, 'Margin')).toBeVisible();
  await expectJob(studio, 'My own words', '40');
  await studio.field('Preset').selectOption('quick');
  await expectJob(studio, 'My own words', '13');
});

test('each job opens on its own demo, and other files take its place', async ({ studio, page }) => {
  await studio.open();
  await studio.button('Recordings with transcripts').click();
  await expect(page.getByText(/^AN4: /)).toBeVisible();
  await inspect(page, 'demo', 'body');
  await studio.drop(corpus('words'));
  await expectJob(studio, 'My own words', '40');
  await expect(page.getByText('3 classes', { exact: true })).toBeVisible();
  await studio.button('Remove all and use the demo').click();
  await expect(page.getByText(/^AN4: /)).toBeVisible();
  await studio.drop(demo('cv'));
  await expectJob(studio, 'Archives with alignments', '13');
  await expect(studio.field('Width 1')).toHaveValue('256');
});
