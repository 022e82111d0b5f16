// Makes docs/studio.png from the built page: the demo corpus, trained to the end of its schedule.
import { chromium } from '@playwright/test';
import { preview } from 'vite';
import { StudioPage } from '../e2e/support/studio-page.ts';
import { findChromium } from './chromium.ts';

// The preview server sends the same isolation headers as the development server.
const server = await preview({ preview: { port: 0 } });
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 780 }, deviceScaleFactor: 1.5 });
  const studio = new StudioPage(page);
  await studio.open(server.resolvedUrls!.local[0]);
  await studio.train();
  await page.getByText('affine0', { exact: true }).click();
  await page.screenshot({ path: 'docs/studio.png' });
} finally {
  await browser.close();
  await server.close();
}
