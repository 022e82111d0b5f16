import { unzipSync } from 'fflate';
import { addWord, FAKE_MICROPHONE, recordRoom, recordWord, say, wordRow } from './support/microphone.ts';
import { reopening } from './support/runs.ts';
import { StudioPage } from './support/studio-page.ts';
import { downloaded, expect, test } from './support/test.ts';
import { inspect } from './support/views.ts';

test.use(FAKE_MICROPHONE);

const ODD = '../いいえ <b>?';

async function openWords(studio) {
  await studio.open();
  await studio.button('My own words').click();
}

function storedClips(page) {
  return page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const store = (await result(indexedDB.open('keyval-store'))).transaction('keyval').objectStore('keyval');
    return (await result(store.getAllKeys())).filter((key) => key.includes('/clip/')).length;
  });
}

test('clips are cut from a take, edited, and kept with the project and in its file', async ({
  studio,
  page,
  context,
}) => {
  await openWords(studio);
  await inspect(page, 'empty', 'body');
  await recordWord(studio, 'test', 'muted', 4);
  await addWord(studio, 'TEST');
  await expect(page.getByRole('alert')).toContainText('There is “test” already');
  await addWord(studio, ODD);
  await recordRoom(studio);

  await studio.field('Name of test').click();
  await studio.button('Play clip 2').click();
  await expect(studio.button('Silence clip 2')).toBeVisible();
  await studio.field('Label of clip 4').selectOption(ODD);
  await studio.button('Delete clip 1').click();
  await studio.button('Delete test').click();
  await expect(wordRow(studio, 'test')).toBeHidden();
  await studio.button('Undo the deletion').click();
  await expect(wordRow(studio, 'test')).toContainText('2 clips');
  await studio.button('Undo the deletion').click();
  expect(await studio.checked()).toBe('ready');
  await inspect(page, 'clips', 'body');

  const expectAll = async (own) => {
    await expect(wordRow(own, 'test')).toContainText('3 clips');
    await expect(wordRow(own, ODD)).toContainText('1 clip');
    expect(await own.checked()).toBe('ready');
  };
  await studio.reload();
  await expectAll(studio);
  const zip = await downloaded(studio, 'Download clips');
  expect(Object.keys(unzipSync(zip.bytes))).toEqual([
    ...[1, 2, 3].map((id) => `test/clip${id}.wav`),
    '_._いいえ _b__/clip4.wav',
    '_background_noise_/clip5.wav',
  ]);

  const second = new StudioPage(await context.newPage());
  await second.open();
  await expectAll(second);
  expect(await storedClips(page)).toBe(5);
  await second.set('Project name', 'Copy');
  await expect.poll(() => storedClips(page)).toBe(10);
  await second.page.close();

  await studio.button('Projects').click();
  const file = await downloaded(studio, 'Download project file');
  await reopening(studio, () => studio.pick('Open project file…', file.path));
  await expectAll(studio);
  expect((await downloaded(studio, 'Download clips')).bytes.length).toBe(zip.bytes.length);
  await studio.button('Projects').click();
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('listitem').filter({ hasText: 'Copy' }).getByLabel('Delete project').click();
  await expect.poll(() => storedClips(page)).toBe(10);
});

test('a refused microphone, silence and full storage each say what to do, and no take is lost', async ({
  studio,
  page,
  context,
}) => {
  await openWords(studio);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('no words to learn yet');
  await context.clearPermissions();
  await context.grantPermissions([]);
  await studio.button('Record The room').click();
  await expect(page.getByText('allow it in the address bar')).toBeVisible();
  await context.grantPermissions(['microphone']);

  await addWord(studio, 'hush');
  await say([]);
  await studio.button('Record hush').click();
  await expect(page.getByText('pause after each')).toBeVisible();
  await studio.button('Stop recording').click();
  await expect(page.getByText(/Nothing stood out from the noise|only silence/)).toBeVisible();

  const room = await page.evaluateHandle(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      if (value.sound) throw new DOMException('', 'QuotaExceededError');
      return put.call(this, value, key);
    };
    return { free: () => void (IDBObjectStore.prototype.put = put) };
  });
  await recordWord(studio, 'busy', 'busy', 2);
  await expect(page.getByRole('alert')).toContainText('your last clips are not saved');
  await expect(page.getByText('Not saved', { exact: true })).toBeVisible();
  expect(Object.keys(unzipSync((await downloaded(studio, 'Download them')).bytes))).toHaveLength(2);
  await room.evaluate(({ free }) => free());
  await studio.button('Save again').click();
  await expect(page.getByText('Saved in this browser')).toBeVisible();
  await studio.reload();
  await expect(wordRow(studio, 'busy')).toContainText('2 clips');
});
