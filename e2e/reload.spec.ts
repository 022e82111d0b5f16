import { heldLocks, privateFolders } from './support/storage.ts';
import { demo, downloaded, expect, exported, figures, fileRow, test } from './support/test.ts';

const KEY = 'nerv-studio/project/other';

/** Reads a stored project, after storing `value` as the one to open, if that is given. */
function stored(page, value?) {
  return page.evaluate(
    async ([key, entry]) => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open('keyval-store'));
      const store = database.transaction('keyval', 'readwrite').objectStore('keyval');
      if (entry) {
        store.put(entry, key);
        sessionStorage.setItem('nerv-studio/open-project', 'other');
      }
      const read = store.get(key);
      // A reload would undo a write that is not yet committed.
      await new Promise((resolve) => (store.transaction.oncomplete = resolve));
      return read.result;
    },
    [KEY, value],
  );
}

test.beforeEach(({ studio }) => studio.open());

test('the project, the model and its curves survive', async ({ studio, page }) => {
  await studio.set('Project name', 'Phones');
  await studio.setHidden([48]);
  await studio.set('Epochs', 2);
  await studio.train();
  const [before, accuracy] = [await exported(studio), await studio.figure('cvAccuracy')];

  await studio.reload();
  await expect(studio.field('Width 1')).toHaveValue('48');
  await expect(studio.state).toHaveText('Finished');
  expect(await studio.figure('cvAccuracy')).toBe(accuracy);
  const after = await exported(studio);
  expect(after.name).toBe('Phones.nerv');
  expect(after.bytes.equals(before.bytes)).toBe(true);

  await studio.set('Seed', 2);
  await expect(page.getByText('earlier settings')).toBeVisible();
});

test('a dropped folder is reached again by its handle', async ({ studio }) => {
  await studio.drop(demo('cv'));
  expect(await studio.checked()).toBe('ready');
  const frames = await figures(studio, 'Frames').allInnerTexts();
  await studio.reload();
  await expect(figures(studio, 'Frames')).toHaveText(frames);
});

test('picked files are asked for by name, and keep their settings', async ({ studio, page }) => {
  const paths = [demo('cv/feats.ark'), demo('cv/phones.ark')];
  const stream = fileRow(studio, '1/feats.ark').getByLabel('Stream');
  await studio.pick('Add files', ...paths);
  await stream.fill('mfcc');
  await stream.press('Enter');

  await studio.reload();
  await expect(page.getByText('add again')).toHaveCount(2);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('Add feats.ark, phones.ark again');
  await studio.pick('Add files', ...paths);
  await expect(page.getByTestId('verdict')).toHaveText('ready');
  await expect(page.getByRole('list', { name: 'Added' }).getByRole('listitem')).toHaveCount(2);
  await expect(stream).toHaveValue('mfcc');
});

for (const [what, entry, message] of [
  ['is from a newer version', { version: 99, project: { name: 'Precious' } }, /newer Nerv Studio/],
  [
    'does not parse',
    { version: 1, project: { version: 1, name: 'Precious', graph: 'damaged' } },
    /“Precious”: graph/,
  ],
]) {
  test(`a stored project that ${what} is left as it is`, async ({ studio, page }) => {
    await stored(page, entry);
    await studio.reload();
    await expect(page.getByRole('alert')).toContainText(message);
    await studio.set('Epochs', 3);
    await studio.reload();
    await expect(studio.field('Epochs')).toHaveValue('3');
    expect(await stored(page)).toEqual(entry);

    await studio.button('Projects').click();
    expect(JSON.parse((await downloaded(studio, 'Download it as it is')).bytes)).toEqual(entry);
    page.once('dialog', (dialog) => dialog.accept());
    await page.getByRole('listitem', { name: 'Precious' }).getByLabel('Delete project').click();
    await expect.poll(() => stored(page)).toBeUndefined();
  });
}

test("a new visit removes the scratch files of closed tabs, and not an open tab's", async ({
  studio,
  page,
  context,
}) => {
  const folders = async (tab) => Object.keys(await privateFolders(tab));
  await studio.setHidden([]);
  await studio.set('Epochs', 1);
  await studio.train();
  await exported(studio);
  const inUse = await folders(page);
  expect(inUse).toHaveLength(1);

  await page.evaluate(async () => {
    await (await navigator.storage.getDirectory()).getDirectoryHandle('nerv-scratch-old', { create: true });
  });
  const other = await context.newPage();
  await other.goto('./');
  await expect.poll(() => folders(other)).toEqual(inUse);
  await page.close();
  await expect.poll(() => heldLocks(other)).not.toContain(inUse[0]);
  await other.reload();
  await expect.poll(() => folders(other)).toEqual([]);
});
