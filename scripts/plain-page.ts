// Opens a folder as a visitor of any static host would: with no special headers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { chromium, type Page } from '@playwright/test';
import sirv from 'sirv';
import { findChromium } from './chromium.ts';

/** The microphone plays the WAV file `heard`, over and over. An uncaught error in the page fails the job. */
export async function inPlainPage<T>(
  folder: string,
  heard: string,
  job: (page: Page) => Promise<T>,
): Promise<T> {
  const server = createServer(sirv(folder)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const args = ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${heard}`];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  try {
    const page = await browser.newPage({ permissions: ['microphone'] });
    const failed = new Promise<never>((_, reject) => page.on('pageerror', reject));
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    return await Promise.race([failed, page.goto(url).then(() => job(page))]);
  } finally {
    await browser.close();
    server.close();
  }
}
