import { readFileSync, writeFileSync } from 'node:fs';
import { findChromium } from '../scripts/chromium.ts';
import { writeModel } from '../src/exchange/nerv-model.ts';
import { RECOGNISER } from '../tests/runtime/support.ts';
import { demo, expect, test } from './support/test.ts';
import { fixture, inspect, trainBriefly } from './support/views.ts';

// "You are now muted", over and over.
const SPEECH = demo('recordings/conf-muted.wav');
const FAKE_MICROPHONE = ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${SPEECH}`];

/** The path of a WAV file that holds the recording this many times over. */
function repeated(path, times) {
  const wav = readFileSync(path);
  const start = wav.indexOf('data') + 8;
  const long = Buffer.concat([wav, ...Array(times - 1).fill(wav.subarray(start))]);
  long.writeUint32LE(long.length - 8, 4);
  long.writeUint32LE(long.length - start, start - 4);
  writeFileSync(test.info().outputPath('long.wav'), long);
  return test.info().outputPath('long.wav');
}

test.use({ launchOptions: { executablePath: findChromium(), args: FAKE_MICROPHONE } });

test('the demo model hears the phones that are spoken into the microphone', async ({
  studio,
  page,
  context,
}) => {
  await context.grantPermissions(['microphone']);
  await studio.open();
  await trainBriefly(studio);
  await studio.tab('Listen');
  await studio.button('Use the microphone').click();
  // The page itself notes each phone, for most are shown too briefly to be caught from outside.
  const heard = await page.getByTestId('heard').evaluateHandle((element) => {
    const phones = [];
    new MutationObserver(() => phones.push(element.textContent)).observe(element, {
      characterData: true,
      childList: true,
      subtree: true,
    });
    return phones;
  });
  await expect
    .poll(() => heard.jsonValue(), { timeout: 60_000 })
    .toEqual(expect.arrayContaining(['Y', 'UW', 'M']));
  await inspect(page, 'live', '.bottom-panel');
  await studio.button('Stop listening').click();
  await expect(studio.button('Use the microphone')).toBeVisible();
});

test('a recording can be dropped on the view or its tab, and is not added to the data', async ({
  studio,
  page,
}) => {
  await studio.open();
  const tab = page.getByRole('tab', { name: 'Listen' });
  await studio.dropOn(tab, SPEECH);
  await expect(studio.problem).toContainText('There is no model to listen with');
  await trainBriefly(studio);
  await studio.tab('Listen');
  await expect(page.getByText('Speak, or drop a recording here.')).toBeVisible();
  await inspect(page, 'empty', '.bottom-panel');
  const dropOnView = (path) => studio.dropOn(page.getByRole('tabpanel'), path);
  await dropOnView(fixture('kaldi/feats.ark'));
  await expect(page.getByRole('alert')).toContainText('feats.ark: this is not a WAV, FLAC');
  await studio.tab('Curves');
  await studio.dropOn(tab, SPEECH);
  await expect(page.getByText('conf-muted.wav: mostly')).toBeVisible();
  await expect(page.getByText('demo corpus')).toBeVisible();
  await studio.field('Demo recording').selectOption('agent-newlocation');
  await expect(page.getByText('agent-newlocation.wav: mostly')).toBeVisible();
  await inspect(page, 'recording', '.bottom-panel');

  // The page itself notes the progress, which may be over before it is asked for.
  const shares = await page.getByRole('tabpanel').evaluateHandle((view) => {
    const seen = [];
    const note = () => seen.push(view.querySelector('progress')?.value ?? 0);
    new MutationObserver(note).observe(view, { attributes: true, childList: true, subtree: true });
    return seen;
  });
  await dropOnView(repeated(SPEECH, 300));
  await expect(page.getByText('long.wav: mostly')).toBeVisible();
  expect(Math.max(...(await shares.jsonValue()))).toBeGreaterThan(0);
});

test('a recogniser writes what the microphone and a recording say', async ({ studio, page, context }) => {
  const [path, parts] = [test.info().outputPath('recogniser.nerv'), []];
  await writeModel({ write: async (bytes) => void parts.push(bytes.slice()) }, RECOGNISER);
  writeFileSync(path, Buffer.concat(parts));
  await context.grantPermissions(['microphone']);
  await studio.open();
  await studio.drop(path);
  await expect(studio.button('Export .nerv')).toBeEnabled();
  await studio.tab('Listen');
  await studio.button('Use the microphone').click();
  // Its weights are random, but it keeps to its vocabulary.
  const words = /^((a|ab|ba)( |$))+$/;
  await expect(page.getByTestId('heard')).toHaveText(words);
  await inspect(page, 'words', '.bottom-panel');
  await studio.pick('Choose a recording', SPEECH);
  await expect(page.getByText('conf-muted.wav', { exact: true })).toBeVisible();
  await expect(page.getByTestId('heard')).toHaveText(words);
  await expect(studio.button('Use the microphone')).toBeVisible();
});

test('a microphone that is refused, and a model with no front end, each say what to do', async ({
  studio,
  page,
  context,
}) => {
  await context.grantPermissions([]);
  await studio.open();
  await trainBriefly(studio);
  await studio.tab('Listen');
  await studio.button('Use the microphone').click();
  await expect(page.getByRole('alert')).toContainText('allow it in the address bar');
  await studio.drop(fixture('models/nnet2.raw'));
  await expect(studio.button('Keep only the graph')).toBeVisible();
  await studio.button('Use the microphone').click();
  await expect(page.getByText('Train one on recordings')).toBeVisible();
});
