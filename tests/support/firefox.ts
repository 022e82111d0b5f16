// Works the built page in real Firefox, which Playwright cannot drive: it needs a build of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { launch } from 'puppeteer-core';
import { expect } from 'vitest';

const EXECUTABLE = join(import.meta.dirname, '../../dist/cli/main.js');
const PATIENT = { timeout: 120_000, interval: 200 };

/** With WebGPU on the Vulkan driver of that manifest. What is downloaded goes into the folder. */
export async function startFirefox(executablePath, manifest, downloads) {
  const server = spawn(process.execPath, [EXECUTABLE, 'serve', '--no-open', '--port', '0']);
  const [url] = /http:\S+/.exec(String(await once(server.stdout, 'data')));
  const browser = await launch({
    browser: 'firefox',
    executablePath,
    defaultViewport: { width: 1280, height: 720 },
    env: { ...process.env, VK_DRIVER_FILES: manifest },
    extraPrefsFirefox: {
      'dom.webgpu.enabled': true,
      'gfx.webgpu.ignore-blocklist': true,
      'browser.download.folderList': 2,
      'browser.download.dir': downloads,
    },
  }).catch((error) => (server.kill(), Promise.reject(error)));
  return {
    /** As a first visitor, with storage of its own. */
    async visit() {
      const studio = new Studio(await (await browser.createBrowserContext()).newPage());
      await studio.page.goto(url);
      await studio.checked();
      return studio;
    },
    close: () => browser.close().finally(() => server.kill()),
  };
}

class Studio {
  /** Console errors and uncaught exceptions. */
  errors = [];

  constructor(page) {
    this.page = page;
    // Zod tries whether it may compile its checks. Firefox logs the refusal even though it is caught.
    const note = (text) => text.includes('blocked a JavaScript eval') || this.errors.push(text);
    page.on('console', (message) => message.type() === 'error' && note(message.text()));
    page.on('pageerror', (error) => note(error.message));
  }

  text(id) {
    return this.page.evaluate(
      (wanted) => document.querySelector(`[data-testid="${wanted}"]`)?.textContent ?? '',
      id,
    );
  }

  /** Waits for that text, but not past a problem. */
  async shows(id, pattern) {
    await expect
      .poll(async () => pattern.test(await this.text(id)) || (await this.text('problem')), PATIENT)
      .toBeTruthy();
    expect(await this.text('problem')).toBe('');
    return this.text(id);
  }

  async checked() {
    expect(await this.shows('verdict', /^(?!checking)./)).toMatch(/^ready/);
  }

  press(name) {
    return this.page
      .locator(`::-p-xpath(//button[normalize-space()="${name}" or @aria-label="${name}"])`)
      .click();
  }

  /** By its label, in whatever folded section. */
  async set(label, value) {
    const field = await this.page.waitForSelector(
      `::-p-xpath(//*[@id=//label[normalize-space()="${label}"]/@for or @aria-label="${label}"])`,
    );
    const tag = await field.evaluate((element) => {
      for (const section of document.querySelectorAll('details')) section.open ||= section.contains(element);
      element.select?.();
      return element.tagName;
    });
    await (tag === 'SELECT' ? field.select(value) : field.type(`${value}\n`));
  }

  async add(path) {
    await (await this.page.$('input[type=file][multiple]')).uploadFile(path);
  }

  async train() {
    await this.press('Train');
    await this.shows('state', /^Finished$/);
  }
}
