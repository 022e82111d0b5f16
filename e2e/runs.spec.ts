import Papa from 'papaparse';
import { chooseStart, openSmall, runRow, startNote } from './support/runs.ts';
import { demo, downloaded, expect, exported, test } from './support/test.ts';
import { inspect } from './support/views.ts';

const weightsOf = async (studio) => (await exported(studio)).model.parameters;
const differing = (page) => page.getByRole('table', { name: 'Settings that differ' }).locator('tbody tr');

test('two runs are compared, renamed, downloaded, taken up again and deleted', async ({ studio, page }) => {
  await openSmall(studio);
  await studio.set('Learning rate', 0.004);
  await studio.train();
  const [first, accuracy] = [await exported(studio), await studio.figure('cvAccuracy')];
  await studio.set('Learning rate', 0.0005);
  await expect(startNote(studio)).toHaveText('Starts afresh: new settings');
  await studio.train();
  expect(await studio.figure('cvAccuracy')).toBeLessThan(accuracy);

  await studio.tab('Runs');
  await page.getByLabel('Compare all').check();
  await expect(differing(page)).toHaveText([/^Learning rate0\.0040\.0005$/]);
  await runRow(studio, 'Run 1').getByLabel('Run name').fill('=1+1, "fast"');
  await page.keyboard.press('Enter');
  await expect(runRow(studio, '=1+1, "fast"')).toBeVisible();
  const { data } = Papa.parse((await downloaded(studio, 'Epochs CSV')).bytes.toString(), {
    header: true,
    skipEmptyLines: true,
  });
  expect(data.map((row) => [row.run, row.epoch, row['update.learningRate']])).toEqual([
    [`'=1+1, "fast"`, '1', '0.004'],
    [`'=1+1, "fast"`, '2', '0.004'],
    ['Run 2', '1', '0.0005'],
    ['Run 2', '2', '0.0005'],
  ]);
  expect(100 * data[1].cvAccuracy).toBeCloseTo(accuracy, 1);

  await studio.button('Overlay curves').click();
  await page.getByRole('group', { name: 'Runs drawn' }).getByRole('button', { name: 'fast' }).click();
  await expect.poll(() => studio.figure('cvAccuracy')).toBe(accuracy);

  await studio.reload();
  await studio.tab('Runs');
  await runRow(studio, '=1+1, "fast"').getByLabel('Start from this run').click();
  await expect(studio.field('Learning rate')).toHaveValue('0.004');
  await expect(startNote(studio)).toHaveText('Goes on from =1+1, "fast"');
  expect((await exported(studio)).bytes.equals(first.bytes)).toBe(true);

  page.once('dialog', (dialog) => dialog.accept());
  await runRow(studio, 'Run 2').getByLabel('Delete run').click();
  await expect(page.getByLabel('Run name')).toHaveCount(1);
  await studio.reload();
  await studio.tab('Runs');
  await expect(page.getByLabel('Run name')).toHaveCount(1);
});

test('an edit keeps the weights that still fit; Reset and new data forget them', async ({ studio }) => {
  await openSmall(studio, 1);
  await studio.setHidden([16, 8]);
  await expect(startNote(studio)).toHaveText('Starts afresh');
  await studio.train();
  const trained = await weightsOf(studio);
  await studio.reload();
  await expect(startNote(studio)).toHaveText('Goes on from Run 1');

  // With no rate, a run ends on the weights that it began with.
  await studio.set('Learning rate', 0);
  await studio.set('Width 2', 12);
  await chooseStart(studio, 'Go on');
  await expect(startNote(studio)).toHaveText('Goes on from part of Run 1');
  await studio.train();
  const edited = await weightsOf(studio);
  expect(edited.get('affine0_ltp')).toEqual(trained.get('affine0_ltp'));
  expect(edited.get('affine1_ltp').cols).toBe(12);

  await studio.button('Reset').click();
  await expect(startNote(studio)).toHaveText('Starts afresh');
  await studio.train();
  expect((await weightsOf(studio)).get('affine0_ltp')).not.toEqual(trained.get('affine0_ltp'));

  await studio.drop(demo('cv'));
  await expect(startNote(studio)).toHaveText('Starts afresh: new data');
});

test('the best epoch of a run that got worse can be taken as a run', async ({ studio, page }) => {
  await openSmall(studio, 12);
  await studio.drop(demo('cv'));
  await studio.checked();
  await studio.setHidden([256]);
  await studio.set('Keep proportion', 3);
  await studio.set('Learning rate', 0.02);
  await studio.train();
  const [last, loss] = [await exported(studio), await studio.figure('cvCe')];
  await studio.tab('Runs');
  await page.getByRole('button', { name: /Take epoch \d+ as a run/ }).dblclick();
  await expect(startNote(studio)).toHaveText(/Goes on from Run 1, epoch \d+/);
  await studio.reload();
  await studio.tab('Runs');
  await expect(page.getByLabel('Run name')).toHaveCount(2);
  await studio.tab('Curves');
  const best = await studio.figure('cvCe');
  expect(best).toBeLessThan(loss);
  expect((await exported(studio)).bytes.equals(last.bytes)).toBe(false);

  await studio.set('Learning rate', 0);
  await studio.set('Epochs', 1);
  await studio.train();
  expect(await studio.figure('cvCe')).toBe(best);
});

test('a sweep trains every value with every seed, each as a run of its own would', async ({
  studio,
  page,
}) => {
  await openSmall(studio, 1);
  await studio.set('Learning rate', 0.004);
  await studio.train();
  const alone = await weightsOf(studio);

  await studio.tab('Runs');
  await studio.button('Sweep…').click();
  await studio.field('Values 1').fill('0.004 -1');
  await expect(page.getByRole('dialog')).toContainText('Learning rate cannot be “-1”');
  await expect(studio.button('Start sweep')).toBeDisabled();
  await studio.field('Values 1').fill('1e30, 0.004');
  await studio.field('Seeds').fill('1 2');
  await studio.button('Start sweep').click();
  await studio.idle();
  await expect(studio.problem).toContainText(/Run 2 · .*diverged/);
  await studio.button('Dismiss').click();

  await studio.tab('Runs');
  await expect(page.getByLabel('Run name')).toHaveCount(5);
  await expect(differing(page).getByRole('rowheader')).toHaveText(['Learning rate', 'Seed']);
  expect(await weightsOf(studio)).not.toEqual(alone);
  await runRow(studio, 'Run 4 · Learning rate 0.004, Seed 1').getByLabel('Current run').check();
  expect(await weightsOf(studio)).toEqual(alone);
  await runRow(studio, 'Run 1').getByLabel('Current run').check();
  await studio.tab('Curves');
  await expect(
    page.getByRole('group', { name: 'Runs drawn' }).getByRole('button', { pressed: true }),
  ).toHaveText('Run 1');
});

test('a sweep goes on after a reload; Stop ends it, and keeps the run that was under way', async ({
  studio,
  page,
}) => {
  await openSmall(studio, 1000);
  await studio.tab('Runs');
  await studio.button('Sweep…').click();
  await studio.field('Seeds').fill('1 2 3');
  await studio.button('Start sweep').click();
  await expect(startNote(studio)).toHaveText('Run 1 · Seed 1 · 2 more to come');
  await studio.tab('Runs');
  await expect(page.getByRole('cell', { name: 'Queued' })).toHaveCount(2);
  page.once('dialog', (dialog) => dialog.accept());
  await studio.reload();
  await studio.tab('Runs');
  await expect(page.getByRole('cell', { name: 'Queued' })).toHaveCount(2);
  await studio.button('Resume sweep').click();
  await expect(startNote(studio)).toHaveText('Run 1 · Seed 1 · 2 more to come');
  await studio.button('Stop').click();
  await expect(studio.state).toHaveText('Stopped');
  await expect(page.getByLabel('Run name')).toHaveCount(1);
});

test('the views of runs and projects have no serious axe finding, in either theme', async ({
  studio,
  page,
}) => {
  await openSmall(studio, 1);
  await studio.tab('Runs');
  await studio.button('Sweep…').click();
  await studio.field('Seeds').fill('1 2');
  await inspect(page, 'sweep', 'dialog');
  await studio.button('Start sweep').click();
  await studio.idle();
  await studio.button('Step').click();
  await expect(studio.state).toHaveText('Paused');
  await inspect(page, 'paused', '.top-bar, .panel, .bottom-panel, .status-bar');
  await studio.tab('Runs');
  await expect(page.getByLabel('Run name')).toHaveCount(3);
  await inspect(page, 'runs', '.bottom-panel');
  await studio.button('Projects').click();
  await expect(page.getByText('open here')).toBeVisible();
  await inspect(page, 'projects', 'dialog');
});
