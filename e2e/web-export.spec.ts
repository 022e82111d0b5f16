import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { inPlainPage } from '../scripts/plain-page.ts';
import { FAKE_MICROPHONE, recordRoom, recordWord, say, spoken } from './support/microphone.ts';
import { downloaded, expect, test } from './support/test.ts';
import { fixture, inspect } from './support/views.ts';

test.use(FAKE_MICROPHONE);

const ODD = '<b>hush</b> now';
const SAID = ['muted', 'busy', 'muted'];
const HEARD = [ODD, 'busy', ODD];

test('words that were recorded and trained are detected in Listen, and by the exported page on a plain server', async ({
  studio,
  page,
}) => {
  test.slow();
  await studio.open();
  await studio.button('My own words').click();
  await recordWord(studio, ODD, 'muted');
  await recordWord(studio, 'busy', 'busy');
  await recordRoom(studio);
  await studio.train();

  await studio.tab('Listen');
  await say(SAID, { seed: 2 });
  await studio.button('Use the microphone').click();
  await expect(page.getByTestId('heard')).toHaveText(HEARD);
  await inspect(page, 'live', '.bottom-panel');
  await studio.button('Stop listening').click();
  const said = test.info().outputPath('said.wav');
  writeFileSync(said, await spoken(SAID, { seed: 3 }));
  await studio.pick('Choose a recording', said);
  await expect(page.getByText('said.wav', { exact: true })).toBeVisible();
  await expect(page.getByTestId('heard')).toHaveText(HEARD);
  await studio.button('Play busy').click();
  await expect(studio.button('Silence busy')).toBeVisible();

  const site = test.info().outputPath('site');
  mkdirSync(site);
  for (const [name, bytes] of Object.entries(
    unzipSync((await downloaded(studio, 'Export for the web')).bytes),
  ))
    writeFileSync(join(site, name), bytes);
  await inPlainPage(site, `${said}%noloop`, async (own) => {
    const results = own.getByRole('listitem');
    const expected = HEARD.map((word) => new RegExp(` s: ${word} \\(`));
    await expect(own.getByText(`It listens for: ${ODD}, busy.`)).toBeVisible();
    expect(await own.evaluate(() => crossOriginIsolated)).toBe(false);
    await own.getByRole('button', { name: 'Use the microphone' }).click();
    await expect(results).toHaveText(expected);
    await own.screenshot({ path: test.info().outputPath('exported.png') });
    await own.getByRole('button', { name: 'Stop listening' }).click();

    const picker = own.getByLabel('Choose a recording');
    await expect(picker).toBeEnabled();
    await picker.setInputFiles({
      name: 'notes.txt',
      mimeType: 'text/plain',
      buffer: readFileSync(fixture('kaldi/feats.ark')),
    });
    await expect(own.getByRole('status')).toContainText('notes.txt is no recording');
    await picker.setInputFiles(said);
    await expect(results).toHaveText(expected);
    await picker.setInputFiles({
      name: 'said.webm',
      mimeType: 'audio/webm',
      buffer: await recordedByBrowser(own),
    });
    await expect(own.getByRole('status')).toBeEmpty();
    await expect(results).toHaveText(expected);
  });
});

/** What the microphone hears, as the compressed file that a browser makes of it. */
async function recordedByBrowser(page) {
  const bytes = await page.evaluate(async () => {
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const recorder = new MediaRecorder(await navigator.mediaDevices.getUserMedia({ audio }));
    recorder.start();
    setTimeout(() => recorder.stop(), 5000);
    const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
    return [...new Uint8Array(await data.arrayBuffer())];
  });
  return Buffer.from(bytes);
}
