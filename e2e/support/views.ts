import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, test } from '@playwright/test';

/** The folder of the built page and executable. */
export const BUILD = process.env.NERV_TEST_BUILD ?? join(import.meta.dirname, '../../dist');
export const fixture = (path) => join(import.meta.dirname, '../../tests/fixtures', path);

/** Fails on a serious finding of axe in either theme, and leaves a picture of each among the test's results. */
export async function inspect(page, name, selector) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    const { violations } = await new AxeBuilder({ page }).include(selector).analyze();
    await page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`) });
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  }
}

/** A small network, trained for two epochs on the data that is open. */
export async function trainBriefly(studio) {
  await studio.setHidden([48]);
  await studio.set('Epochs', 2);
  await studio.train();
}
