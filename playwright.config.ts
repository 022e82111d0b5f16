import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/chromium.ts';

const PORT = Number(process.env.NERV_TEST_PORT ?? 6478);
/** `npm test` leaves these to `npm run test:long`. */
const LONG =
  /\/(benchmark|models|own-words|recogniser|recording|reference-data|resume|runs|time|web-export|webgpu|weights)\.spec\.ts$/;

// The specs try the built page, so run `npm run build` first.
export default defineConfig({
  testDir: 'e2e',
  projects: [
    { name: 'main', testIgnore: LONG },
    { name: 'long', testMatch: LONG },
  ],
  // Training takes every core.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  reporter: 'list',
  use: {
    baseURL: `http://127.0.0.1:${PORT}/`,
    viewport: { width: 1280, height: 720 },
    // It would copy the whole build for every test. The offline spec allows it.
    serviceWorkers: 'block',
    launchOptions: { executablePath: findChromium() },
  },
  webServer: {
    command: `node dist/cli/main.js serve --no-open --port ${PORT}`,
    url: `http://127.0.0.1:${PORT}/`,
  },
});
