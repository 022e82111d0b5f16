import { cpSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { demo, expect, exported, figures, fileRow, shapesOf, test, widths } from './support/test.ts';

const ARCHIVES = ['train/feats.ark', 'train/phones.ark', 'cv/feats.ark', 'cv/phones.ark'];

function written(name, content) {
  const path = test.info().outputPath(name);
  writeFileSync(path, content);
  return path;
}

function copyOfDemo() {
  const folder = test.info().outputPath('exp');
  for (const path of ARCHIVES) cpSync(demo(path), `${folder}/${path}`);
  return folder;
}

test.beforeEach(({ studio }) => studio.open());

test('a folder is shown file by file, and roles and sets can be changed', async ({ studio }) => {
  const folder = copyOfDemo();
  writeFileSync(`${folder}/&amp;notes.md`, 'Some words about this experiment.\n');
  await studio.pick('Add folder', folder);
  await expect(fileRow(studio, '1/exp/cv/feats.ark')).toContainText('13 columns');
  await expect(fileRow(studio, '1/exp/&amp;notes.md').getByLabel('Role')).toHaveValue('ignored');
  await expect(figures(studio, 'Utterances')).toHaveText(['491', '49']);
  await expect(studio.field('Project name')).toHaveValue('exp');

  await fileRow(studio, '1/exp/cv/feats.ark').getByLabel('Set').selectOption('train');
  await fileRow(studio, '1/exp/cv/phones.ark').getByLabel('Set').selectOption('train');
  await expect(figures(studio, 'Utterances')).toHaveText(['486', '54']);
  await studio.set('Validation share', 0.25);
  await expect(figures(studio, 'Utterances')).toHaveText(['405', '135']);

  await studio.drop(demo('phones.txt'));
  await expect(fileRow(studio, '2/phones.txt').getByLabel('Role')).toHaveValue('class-names');
  await expect(fileRow(studio, '1/exp/cv/feats.ark').getByLabel('Set')).toHaveValue('train');

  await studio.button('Remove all and use the demo').click();
  await expect(figures(studio, 'Utterances')).toHaveText(['491', '49']);
});

test('a zip file is opened', async ({ studio }) => {
  const members = Object.fromEntries(ARCHIVES.map((path) => [path, readFileSync(demo(path))]));
  await studio.drop(written('exp.zip', zipSync(members, { level: 1 })));
  await expect(fileRow(studio, '1/exp.zip/train/phones.ark').getByLabel('Role')).toHaveValue('labels');
  await expect(figures(studio, 'Frames')).toHaveText(['123,777', '10,091']);
});

test('a second stream gets an input of its own', async ({ studio }) => {
  await studio.drop(demo('cv/feats.ark'), demo('cv/phones.ark'));
  await studio.drop(written('more.ark', readFileSync(demo('cv/feats.ark'))));
  await studio.checked();
  const row = fileRow(studio, '2/more.ark');
  // Equal archives are taken for copies, and one of them is ignored.
  for (const each of [fileRow(studio, '1/feats.ark'), row]) {
    await each.getByLabel('Role').selectOption('features');
    await each.getByLabel('Set').selectOption('train');
  }
  await row.getByLabel('Stream').fill('extra');
  await row.getByLabel('Stream').press('Enter');
  await expect(widths(studio)).toContainText(['143', '143', '286']);
  await studio.set('Epochs', 1);
  await studio.train();
  expect(shapesOf((await exported(studio)).model).affine0_ltp).toBe('286x256');
});

test('recordings wait for the answer to a question', async ({ studio, page }) => {
  const folder = test.info().outputPath('takes');
  mkdirSync(folder);
  for (const name of ['yes_ann', 'yes_bob', 'no_ann', 'no_bob', 'yes_cy', 'no_cy']) {
    writeFileSync(
      `${folder}/${name}.wav`,
      readFileSync(demo('recordings/conf-muted.wav')).fill(name, 5000, 5020),
    );
  }
  await studio.field('Preset').selectOption('quick');
  await studio.drop(folder);
  expect(await studio.checked()).toBe('waiting');
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('Answer this first');
  await page.getByRole('radio', { name: /ann, bob, cy/ }).check();
  await expect(page.getByRole('figure').getByText('3 classes')).toBeVisible();
  await expect(figures(studio, 'Utterances')).toHaveText(['5', '1']);
  await expect(page.getByRole('group', { name: 'Speakers' })).toContainText('2 speakers (no, yes)');
  await studio.set('Cepstra', 20);
  await expect(figures(studio, 'Width').first()).toHaveText('20');
});

test('a truncated archive is named, and the project is intact', async ({ studio }) => {
  await studio.setHidden([40]);
  await studio.set('Epochs', 1);
  await studio.train();
  const folder = copyOfDemo();
  truncateSync(`${folder}/train/feats.ark`, 900_000);
  await studio.drop(folder);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText(/exp\/train\/feats\.ark, entry "im-sorry".*truncated/);
  await expect(studio.field('Width 1')).toHaveValue('40');
  const { name, model } = await exported(studio);
  expect([name, shapesOf(model).affine0_ltp]).toEqual(['Demo.nerv', '143x40']);
});

test('labels of other utterances are named as the cause', async ({ studio }) => {
  await studio.drop(demo('train/feats.ark'), demo('cv/phones.ark'));
  await studio.button('Train').click();
  await expect(studio.problem).toContainText(/phones\.ark.*labels for none of the utterances/);
});

test('labels of the wrong length are refused, with keys and a remedy', async ({ studio, page }) => {
  const keys = ['first', 'second', 'third'];
  const features = written('feats.ark', keys.map((key) => `${key} [${'\n1 2'.repeat(20)} ]\n`).join(''));
  await studio.drop(features, written('ali.ark', keys.map((key) => `${key} 0 0 0 0 1 1 1 1 0 0\n`).join('')));
  expect(await studio.checked()).toBe('refused');
  await expect(page.getByTestId('finding').filter({ hasText: 'first' })).toContainText(/20.*10[^]*1 more/);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('The data cannot be used');
});

test('a long check shows its progress, and can be cancelled and begun again', async ({ studio, page }) => {
  const recording = readFileSync(demo('recordings/agent-newlocation.wav'));
  const members = Object.fromEntries(
    Array.from({ length: 300 }, (_, i) => [`${'ab'[i % 2]}/x${i}.wav`, recording]),
  );
  await studio.field('Preset').selectOption('quick');
  await studio.drop(written('takes.zip', zipSync(members, { level: 0 })));
  expect(await studio.checked()).toBe('ready');
  // Long frames, very close together, make slow work of a little sound.
  await studio.set('Frame length', 1000);
  await studio.set('Frame shift', 1);
  await expect(page.getByText(/takes\.zip/).and(page.locator('.activity *'))).toBeVisible();
  await studio.button('Cancel').click();
  expect(await studio.checked()).toBe('cancelled');
  await expect(studio.button('Check again')).toBeVisible();
  await studio.set('Frame shift', 100);
  expect(await studio.checked()).toBe('ready');
});
