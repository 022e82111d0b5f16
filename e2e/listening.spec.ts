import { findChromium } from '../scripts/chromium.ts';
import { demo, expect, test } from './support/test.ts';
import { fixture, inspect, trainBriefly } from './support/views.ts';

// "You are now muted", over and over.
const SPEECH = demo('recordings/conf-muted.wav');
const FAKE_MICROPHONE = ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${SPEECH}`];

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

test('a recording can be dropped on the view, and is not added to the data', async ({ studio, page }) => {
  await studio.open();
  await trainBriefly(studio);
  await studio.tab('Listen');
  await expect(page.getByText('Speak, or drop a WAV recording here.')).toBeVisible();
  await inspect(page, 'empty', '.bottom-panel');
  const session = await page.context().newCDPSession(page);
  const dropOnView = async (path) => {
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await session.send('Input.dispatchDragEvent', { type, x: 600, y: 620, data });
  };
  await dropOnView(fixture('kaldi/feats.ark'));
  await expect(page.getByRole('alert')).toContainText('feats.ark: this is not a WAV recording');
  await dropOnView(SPEECH);
  await expect(page.getByText('conf-muted.wav: mostly')).toBeVisible();
  await expect(page.getByText('demo corpus')).toBeVisible();
  await studio.field('Demo recording').selectOption('agent-newlocation');
  await expect(page.getByText('agent-newlocation.wav: mostly')).toBeVisible();
  await inspect(page, 'recording', '.bottom-panel');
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
