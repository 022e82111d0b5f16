import { copyFileSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { openSmall, reopening, startNote } from './support/runs.ts';
import { StudioPage } from './support/studio-page.ts';
import { demo, downloaded, expect, exported, test } from './support/test.ts';
import { fixture } from './support/views.ts';

const listed = (studio) => studio.page.getByRole('list', { name: 'Projects' }).getByRole('listitem');
const row = (studio, name) => listed(studio).filter({ has: studio.page.getByText(name, { exact: true }) });

async function openFile(studio, name, buffer) {
  const chooser = studio.page.waitForEvent('filechooser');
  await studio.button('Open project file…').click();
  await (await chooser).setFiles({ name, mimeType: 'application/zip', buffer });
}

test('each project keeps its own settings and runs', async ({ studio, page }) => {
  await openSmall(studio, 1);
  await studio.set('Project name', 'First');
  await studio.train();
  await studio.button('Projects').click();
  await reopening(studio, () => studio.button('New project').click());
  await expect(studio.field('Project name')).toHaveValue('Untitled');
  await expect(studio.field('Width 1')).toHaveValue('256');
  await expect(studio.state).toHaveText('Idle');

  await studio.button('Projects').click();
  await expect(row(studio, 'First')).toContainText('1 run');
  await reopening(studio, () => row(studio, 'First').getByRole('button', { name: 'Open' }).click());
  await expect(studio.field('Width 1')).toHaveValue('16');
  await expect(studio.state).toHaveText('Finished');

  await studio.button('Projects').click();
  page.once('dialog', (dialog) => dialog.accept());
  await row(studio, 'Untitled').getByLabel('Delete project').click();
  await expect(listed(studio)).toHaveText([/^First/]);
});

test('a project file brings back settings, runs and models, and asks for the same files', async ({
  studio,
  page,
}) => {
  await openSmall(studio, 1);
  await studio.drop(demo('cv'));
  await studio.checked();
  await studio.train();
  const [model, accuracy] = [await exported(studio), await studio.figure('cvAccuracy')];
  await studio.button('Projects').click();
  const file = await downloaded(studio, 'Download project file');
  expect(file.name).toBe('cv.nerv-studio.zip');

  await openFile(studio, 'cut.zip', file.bytes.subarray(0, -200));
  await expect(page.getByRole('alert')).toContainText('cut.zip is cut short');
  await expect(listed(studio)).toHaveCount(1);

  await reopening(studio, () => openFile(studio, file.name, file.bytes));
  await expect(page.getByText('add again')).toHaveCount(1);
  expect(await studio.figure('cvAccuracy')).toBe(accuracy);
  expect((await exported(studio)).bytes.equals(model.bytes)).toBe(true);
  await studio.drop(demo('cv'));
  await expect(startNote(studio)).toHaveText('Goes on from Run 1');
  await studio.button('Projects').click();
  await expect(listed(studio)).toHaveCount(2);
});

test('a project file that is dropped on the page opens as a project, whatever its name', async ({
  studio,
}) => {
  const renamed = test.info().outputPath('backup.zip');
  copyFileSync(fixture('projects/v1.nerv-studio.zip'), renamed);
  await studio.open();
  await studio.drop(demo('cv'), renamed);
  await expect(studio.problem).toContainText('backup.zip is a project file. Drop it alone');
  await reopening(studio, () => studio.drop(renamed));
  await expect(studio.field('Width 1')).toHaveValue('2');
  await expect(studio.state).toHaveText('Finished');
});

test('a link carries the graph and settings into a new project, and no paths', async ({ studio, page }) => {
  await openSmall(studio, 7);
  await studio.drop(demo('cv'));
  await studio.checked();
  await studio.button('Projects').click();
  await studio.button('Copy link').click();
  const link = await studio.field('Link').inputValue();
  expect(inflateSync(Buffer.from(link.split('=')[1], 'base64url')).toString()).not.toContain('.ark');

  await page.goto('about:blank');
  await studio.open(link.slice(0, -40));
  await expect(page.getByTestId('notice')).toContainText('The link is cut short');
  await page.goto('about:blank');
  await studio.open(link);
  await expect(page.getByText(/Allison Smith/)).toBeVisible();
  await expect(studio.field('Width 1')).toHaveValue('16');
  await expect(studio.field('Epochs')).toHaveValue('7');
  await studio.reload();
  await studio.button('Projects').click();
  await expect(listed(studio)).toHaveCount(2);
});

test('a second tab works on a copy, and cannot delete what the first has open', async ({
  studio,
  context,
}) => {
  await openSmall(studio, 7);
  const other = new StudioPage(await context.newPage());
  await other.open();
  await expect(other.page.getByTestId('notice')).toContainText('“Demo” is open in another tab');
  await expect(other.field('Epochs')).toHaveValue('7');
  await other.set('Epochs', 9);
  await other.button('Projects').click();
  other.page.once('dialog', (dialog) => dialog.accept());
  await row(other, 'Demo').getByLabel('Delete project').click();
  await expect(other.page.getByRole('dialog')).toContainText('Close that tab first');

  await studio.reload();
  await expect(studio.field('Epochs')).toHaveValue('7');
  await other.reload();
  await expect(other.field('Project name')).toHaveValue('Demo (copy)');
  await expect(other.field('Epochs')).toHaveValue('9');
  expect(other.errors).toEqual([]);
});

test('looking at the list stores nothing, and a deleted project is not opened', async ({
  studio,
  context,
}) => {
  await studio.open();
  await studio.set('Project name', 'Old');
  await studio.button('Projects').click();
  await reopening(studio, () => studio.button('New project').click());
  await studio.set('Project name', 'Work');
  const other = new StudioPage(await context.newPage());
  await other.open();
  await other.button('Projects').click();
  await expect(listed(other)).toHaveText([/^Work \(copy\).*not saved/, /^Work/, /^Old/]);

  await studio.button('Projects').click();
  await expect(listed(studio)).toHaveText([/^Work/, /^Old/]);
  studio.page.once('dialog', (dialog) => dialog.accept());
  await row(studio, 'Old').getByLabel('Delete project').click();
  await expect(listed(studio)).toHaveCount(1);
  await row(other, 'Old').getByRole('button', { name: 'Open' }).click();
  await expect(other.page.getByRole('dialog')).toContainText('“Old” has been deleted in another tab');
  await expect(row(other, 'Old')).toBeHidden();

  await studio.page.close();
  await other.reload();
  await expect(other.field('Project name')).toHaveValue('Work');
  // As a tab that is restored finds it, whose project was deleted while it was closed.
  await other.page.evaluate(() => sessionStorage.setItem('nerv-studio/open-project', 'gone'));
  await other.reload();
  await expect(other.page.getByTestId('notice')).toContainText('has been deleted. This is “Work”');
  await expect(other.field('Project name')).toHaveValue('Work');
});

test('a project is named after its files only until the user names it', async ({ studio }) => {
  await studio.open();
  for (const [typed, withFiles, without] of [
    [undefined, 'cv', 'Demo'],
    ['Vowels', 'Vowels', 'Vowels'],
  ]) {
    if (typed) await studio.set('Project name', typed);
    await studio.drop(demo('cv'));
    await expect(studio.button('Remove all and use the demo')).toBeVisible();
    await expect(studio.field('Project name')).toHaveValue(withFiles);
    await studio.button('Remove all and use the demo').click();
    await expect(studio.field('Project name')).toHaveValue(without);
  }
});
