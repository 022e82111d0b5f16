// Makes the manual's pictures from the built page, by doing each tutorial. Arguments choose among them. It needs ffmpeg.
import { execFileSync } from 'node:child_process';
import { chromium, type Locator, type Page } from '@playwright/test';
import { preview } from 'vite';
import { FAKE_MICROPHONE, recordRoom, recordWord, say, wordRow } from '../e2e/support/microphone.ts';
import { StudioPage } from '../e2e/support/studio-page.ts';

/** A palette makes the file a third of the size. */
const TO_PALETTE = 'split[a][b];[a]palettegen=max_colors=128:stats_mode=full[p];[b][p]paletteuse=dither=none';

async function shoot(shown: Page | Locator, name: string): Promise<void> {
  const input = await shown.screenshot({ animations: 'disabled' });
  execFileSync('ffmpeg', ['-v', 'error', '-y', '-i', '-', '-vf', TO_PALETTE, `docs/${name}.png`], { input });
}

const TUTORIALS: Record<string, (studio: StudioPage, page: Page, panel: Locator) => Promise<void>> = {
  async archives(studio, page, panel) {
    await studio.train();
    await page.getByText('affine0', { exact: true }).click();
    await shoot(page, 'studio');
    await studio.tab('Results');
    await studio.button('Enlarge the panel').click();
    await panel.locator('canvas').first().waitFor();
    await shoot(panel, 'pictures/confusions');
  },

  async words(studio, page, panel) {
    await studio.button('My own words').click();
    for (const word of ['call', 'busy', 'muted'] as const) await recordWord(studio, word, word);
    await recordRoom(studio);
    await wordRow(studio, 'muted').getByText('10 clips').click();
    await studio.checked();
    await shoot(page, 'pictures/recording');
    await studio.train();
    await studio.tab('Augmentation');
    await studio.button('Play augmented').waitFor();
    await shoot(panel, 'pictures/augmentation');
    await studio.tab('Listen');
    await say(['busy', 'call', 'muted'], { seed: 2, pause: 1 });
    await studio.button('Use the microphone').click();
    await page.getByTestId('heard').nth(2).waitFor();
    await shoot(panel, 'pictures/listening');
    await studio.tab('Results');
    await studio.pick('Find false alarms…', 'public/demo/an4/cv.opus');
    await studio.button('Leave out cv.opus').waitFor();
    // The model's own threshold may leave no false alarm to show. The slider is in log odds.
    await studio.field('Threshold').fill('0.5');
    await page.getByRole('table', { name: 'False alarms' }).waitFor();
    await shoot(panel, 'pictures/threshold');
  },

  async transcripts(studio, page, panel) {
    await studio.button('Recordings with transcripts').click();
    await page.getByText('Carnegie Mellon').waitFor();
    await studio.train();
    await shoot(page, 'pictures/learning');
    await studio.tab('Results');
    await page.getByTestId('result-word-errors').waitFor();
    await shoot(panel, 'pictures/errors');
    await studio.tab('Align');
    await studio.field('Filter').fill('march');
    await page.getByRole('list', { name: 'Aligned utterances' }).getByRole('button').last().click();
    await page.getByRole('group', { name: 'words' }).getByRole('button').first().waitFor();
    await shoot(panel, 'pictures/aligning');
  },
};

// The preview server sends the same isolation headers as the development server.
const server = await preview({ preview: { port: 0 } });
const { launchOptions, permissions } = FAKE_MICROPHONE;
const browser = await chromium.launch(launchOptions);
try {
  const names = process.argv.slice(2);
  for (const name of names.length > 0 ? names : Object.keys(TUTORIALS)) {
    const viewport = { width: 1280, height: 740 };
    const page = await browser.newPage({ viewport, deviceScaleFactor: 1.25, permissions });
    page.setDefaultTimeout(120_000);
    const studio = new StudioPage(page);
    await studio.open(server.resolvedUrls!.local[0]);
    await TUTORIALS[name](studio, page, page.locator('.bottom-panel'));
    await page.close();
  }
} finally {
  await browser.close();
  await server.close();
}
