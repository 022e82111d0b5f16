// Works the page as a person would. The specs, the benchmarks and the screenshot script share it.
import { expect, type Locator, type Page, type Worker } from '@playwright/test';
import type { BackendChoice } from '../../src/backends/backend.ts';

/** Long enough for a large corpus or a slow adapter. A spec's own time limit comes sooner. */
const PATIENT = { timeout: 1_800_000 };

export class StudioPage {
  readonly page: Page;
  /** Console errors and uncaught exceptions. */
  readonly errors: string[] = [];

  constructor(page: Page) {
    this.page = page;
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()));
    page.on('pageerror', (error) => this.errors.push(error.message));
  }

  get problem(): Locator {
    return this.page.getByTestId('problem');
  }

  get state(): Locator {
    return this.page.getByTestId('state');
  }

  /** The studio's own, which is no thread of wasm. */
  get worker(): Worker {
    return this.page.workers().find((worker) => worker.url().includes('/main-'))!;
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  /** Shows a view of the panel under the graph. */
  async tab(name: string): Promise<void> {
    await this.page.getByRole('tab', { name, exact: true }).click();
  }

  async open(url = './'): Promise<void> {
    await this.page.goto(url);
    await this.checked();
  }

  async reload(): Promise<void> {
    await expect(this.page.getByText('Saving in this browser')).toBeHidden();
    await this.page.reload();
    await this.checked();
  }

  /** Waits for the check to end, and gives its verdict: ready, refused, failed, waiting or cancelled. */
  async checked(): Promise<string> {
    const verdict = this.page.getByTestId('verdict');
    await expect(verdict).toHaveText(/^(?!checking)/, PATIENT);
    return verdict.innerText();
  }

  /** A real drag from the desktop, of files or folders by their absolute paths. */
  drop(...paths: string[]): Promise<void> {
    return this.dropOn(this.page.getByRole('heading', { name: 'Nerv Studio' }), ...paths);
  }

  async dropOn(target: Locator, ...paths: string[]): Promise<void> {
    const { x, y, width, height } = (await target.boundingBox())!;
    const point = { x: x + width / 2, y: y + height / 2 };
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    const veil = this.page.locator('.drop-veil');
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await session.send('Input.dispatchDragEvent', { type, ...point, data });
      if (type !== 'dragEnter') await veil.waitFor({ state: type === 'drop' ? 'hidden' : 'visible' });
    }
    await session.detach();
  }

  /** Through a picker: several files, or one folder. */
  async pick(button: string, ...paths: string[]): Promise<void> {
    const chooser = this.page.waitForEvent('filechooser');
    await this.button(button).click();
    await (await chooser).setFiles(paths);
  }

  /** Sets an option by its label, unfolding the sections that it lies in. */
  async set(label: string, value: string | number | boolean): Promise<void> {
    const field = this.field(label);
    await field.waitFor({ state: 'attached' });
    for (const section of await this.page.locator('details', { has: field }).all()) {
      if ((await section.getAttribute('open')) === null) await section.locator('summary').first().click();
    }
    if (typeof value === 'boolean') return field.setChecked(value);
    if (await field.locator('option').count()) return void (await field.selectOption(String(value)));
    await field.fill(String(value));
    await field.press('Enter');
  }

  async setHidden(widths: readonly number[]): Promise<void> {
    const removers = this.page.getByRole('button', { name: 'Remove hidden layer' });
    while ((await removers.count()) > widths.length) await removers.last().click();
    while ((await removers.count()) < widths.length) await this.button('Add hidden layer').click();
    for (const [i, width] of widths.entries()) await this.set(`Width ${i + 1}`, width);
  }

  /** Gives what the page says of it: the device and the reason, or why it cannot be had. */
  async useBackend(choice: BackendChoice): Promise<string> {
    await this.field('Back end').selectOption(choice);
    const words = this.page.getByTestId('backend');
    await expect(words).not.toBeEmpty(PATIENT);
    return words.innerText();
  }

  /** Presses Train and waits for the run to end. Throws if it does not finish. */
  async train(): Promise<void> {
    await this.button('Train').click();
    await this.idle();
    if (await this.problem.isVisible()) throw new Error(await this.problem.innerText());
    await this.finished();
  }

  /** Waits until no run or sweep is under way, however slow the machine. */
  async idle(): Promise<void> {
    await expect(this.button('Train')).toBeVisible(PATIENT);
  }

  async finished(): Promise<void> {
    await this.idle();
    await expect(this.state).toHaveText('Finished');
  }

  /** As the page shows it, so accuracy is in per cent; NaN if there is none. After a run, a whole epoch's. */
  async figure(
    name: 'Step' | 'Frames/s' | 'trainCe' | 'cvCe' | 'trainAccuracy' | 'cvAccuracy',
  ): Promise<number> {
    return parseFloat((await this.page.getByTestId(name).innerText()).replaceAll(',', ''));
  }

  /** Presses a button, and gives the name of what it downloads and the path of its file. */
  async download(button: string): Promise<{ name: string; path: string }> {
    const coming = this.page.waitForEvent('download', PATIENT);
    await this.button(button).click();
    const download = await coming;
    return { name: download.suggestedFilename(), path: await download.path() };
  }
}
