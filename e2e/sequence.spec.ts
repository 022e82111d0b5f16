import { readFileSync } from 'node:fs';
import { degsOf } from '../tests/sequence/support.ts';
import { hasKaldi, kaldi } from '../tests/support/kaldi.ts';
import { downloaded, expect, fileRow, needsShared, shared, test } from './support/test.ts';

needsShared('sequence training in the page');

test.beforeEach(({ studio }) => studio.open());

const objective = async ({ page }, set) => parseFloat(await page.getByTestId(`${set}Objective`).innerText());

test('a finished run goes on with sMBR, from the lattices that were dropped with its data', async ({
  studio,
  page,
}) => {
  await studio.set('Epochs', 1);
  await studio.setHidden([32]);
  await studio.drop(shared('data/fsdd'));
  await expect(fileRow(studio, '1/fsdd/train/ali.pdf.ark')).toBeVisible();
  await studio.train();
  await expect(page.getByTestId('cvObjective')).toBeHidden();

  await studio.set('Criterion', 'smbr');
  await expect(fileRow(studio, '1/fsdd/train/lat.1.gz')).toBeVisible();
  await expect(studio.field('Learning rate')).toHaveValue('0.0005');
  await expect(page.getByText('Goes on from Run 1')).toBeVisible();
  await studio.train();
  await expect(page.getByRole('img', { name: 'sMBR objective by epoch' })).toBeVisible();
  expect(await objective(studio, 'train')).toBeGreaterThan(0.9);
  expect(await objective(studio, 'cv')).toBeGreaterThan(0.9);
});

test('an imported model has Kaldi’s MMI objective', async ({ studio }) => {
  await studio.drop(...['train', 'cv', 'model'].map((path) => shared(`data/fsdd/${path}`)));
  await studio.checked();
  await studio.drop(...['transform', 'weak'].map((name) => shared(`data/fsdd/baseline/${name}.nnet`)));
  await expect(studio.state).toHaveText('Imported');
  await studio.set('Criterion', 'mmi');
  await studio.set('Epochs', 1);
  await studio.set('Learning rate', 0);
  await studio.set('Schedule', 'cosine');
  await studio.train();
  expect(await objective(studio, 'cv')).toBeCloseTo(0.133507, 4);
});

test('a sequence criterion without lattices says what is missing', async ({ studio, page }) => {
  await studio.set('Criterion', 'mmi');
  await expect(page.getByText('Sequence training needs lattices')).toBeVisible();
});

test('examples are combined, with their lengths and what was discarded', async ({ studio, page }) => {
  await studio.tab('Combine');
  await studio.pick('Choose examples', shared('data/kaldi/degs/in.degs'));
  await expect(page.getByRole('figure', { name: 'Before' })).toContainText('44 examples');
  await expect(page.getByRole('figure', { name: 'After' })).toContainText('95 to 506 rows');

  await studio.set('Hard maximum length', 55);
  await expect(page.getByText('is below the maximum length')).toBeVisible();
  await studio.set('Maximum length', 50);
  await expect(page.getByRole('list', { name: 'Discarded' })).toHaveText(/^Example \d+: 60 rows$/);
  const paths = [(await studio.download('Download')).path, shared('data/kaldi/degs/len50_hard55.degs')];
  const [ours, kaldis] = await Promise.all(paths.map((path) => degsOf(readFileSync(path))));
  expect(ours).toEqual(kaldis);
});

test('examples that are dropped on Combine last over a reload, and Kaldi reads what it writes', async ({
  studio,
  page,
}) => {
  const examples = shared('data/kaldi/degs/in.degs');
  await studio.dropOn(page.getByRole('tab', { name: 'Combine' }), examples);
  await expect(page.getByRole('figure', { name: 'Before' })).toContainText('44 examples');
  await expect(page.getByText('demo corpus')).toBeVisible();
  await studio.set('Maximum length', 200);
  const after = page.getByRole('figure', { name: 'After' });
  await expect(after).toContainText('200 rows');
  const outcome = await after.textContent();

  await studio.reload();
  await studio.tab('Combine');
  await expect(after).toHaveText(outcome);
  await expect(studio.field('Maximum length')).toHaveValue('200');
  const { path } = await downloaded(studio);

  test.skip(!hasKaldi('Kaldi reads what Combine writes'), 'needs Kaldi');
  const asText = (program, ...args) => kaldi(program, ...args, 'ark,t:-').toString();
  const ours = asText('nnet-copy-egs-discriminative', `ark:${path}`);
  expect(outcome).toContain(`After: ${ours.split('<DiscriminativeNnetExample>').length - 1} examples`);
  expect(ours).toBe(asText('nnet-combine-egs-discriminative', '--max-length=200', `ark:${examples}`));
});
