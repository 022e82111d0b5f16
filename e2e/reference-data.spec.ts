import { expect, exported, figures, fileRow, needsShared, shared, test } from './support/test.ts';

needsShared('dropping the reference corpora on the page');

const fsdd = (path) => shared(`data/fsdd/${path}`);
const ARCHIVES = ['train/feats.ark', 'cv/feats.ark', 'cv/ali.pdf.ark', 'train/ali.pdf.ark'].map(fsdd);

test.beforeEach(({ studio }) => studio.open());

test('FSDD whole gives the same run as its four archives, which come with equal names', async ({
  studio,
  page,
}) => {
  await studio.set('Epochs', 1);
  await studio.pick('Add files', ...ARCHIVES);
  await page.getByRole('radio', { name: 'cv', exact: true }).check();
  await expect(figures(studio, 'Utterances')).toHaveText(['2,400', '300']);
  await studio.train();
  expect(await studio.figure('cvAccuracy')).toBeGreaterThan(70);
  const { model } = await exported(studio);

  await studio.button('Reset').click();
  await studio.button('Remove all and use the demo').click();
  await studio.drop(shared('data/fsdd'));
  await expect(fileRow(studio, '1/fsdd/train/feats.ark')).toBeVisible();
  await studio.train();
  const whole = (await exported(studio)).model;
  const bytes = ({ parameters }) =>
    Buffer.concat([...parameters.values()].map(({ data }) => Buffer.from(data.buffer)));
  expect(bytes(whole).equals(bytes(model))).toBe(true);
});

test('the four archives are sorted out in one drag, in which Chrome renames two', async ({
  studio,
  page,
}) => {
  await studio.drop(...ARCHIVES);
  await page.getByRole('radio', { name: 'cv', exact: true }).check();
  await expect(figures(studio, 'Utterances')).toHaveText(['2,400', '300']);
});

test('an HTK corpus trains once its config is chosen', async ({ studio, page }) => {
  await studio.drop(shared('data/htk/corpus'));
  await page.getByRole('radio', { name: 'plp_0_d_a.conf' }).check();
  await expect(figures(studio, 'Width')).toHaveText(['39', '39']);
  await studio.set('Epochs', 2);
  await studio.train();
});

test('a tar.gz of recordings trains a digit classifier', async ({ studio, page }) => {
  await studio.field('Preset').selectOption('quick');
  await studio.drop(fsdd('wav_takes_05-29.tar.gz'));
  await page.getByRole('radio', { name: '10 classes' }).check();
  // One of the six speakers is held out, unless they are said to be unknown.
  await expect(figures(studio, 'Utterances')).toHaveText(['1,250', '250']);
  await page.getByRole('group', { name: 'Speakers' }).getByRole('combobox').selectOption('none');
  await expect(figures(studio, 'Utterances')).toHaveText(['1,350', '150']);
  await studio.set('Epochs', 2);
  await studio.train();
  expect(await studio.figure('cvAccuracy')).toBeGreaterThan(75);
});
