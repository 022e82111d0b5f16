import { expect, figures, test, widths } from './support/test.ts';

test('the demo is loaded, credited and drawn, and Train learns it', async ({ studio, page }) => {
  await studio.open();
  await expect(page.getByText(/Allison Smith.*machine-aligned/)).toBeVisible();
  await expect(figures(studio, 'Utterances')).toHaveText(['491', '49']);
  await expect(widths(studio)).toHaveText([...Array(3).fill('143'), ...Array(6).fill('256'), '39', '39']);
  await expect(studio.button('Export .nerv')).toBeDisabled();

  await studio.button('Train').click();
  await expect.poll(() => studio.figure('cvAccuracy')).toBeGreaterThan(60);
  expect(await studio.figure('Frames/s')).toBeGreaterThan(0);
  await expect(page.getByRole('img', { name: 'Accuracy by epoch' }).locator('canvas')).toBeVisible();
});

test('Train is in reach and nothing spills sideways, in a wide window or a narrow one', async ({
  studio,
  page,
}) => {
  await studio.open();
  for (const width of [1920, 1280, 800, 380]) {
    await page.setViewportSize({ width, height: 720 });
    await page.getByRole('complementary', { name: 'Inspector' }).scrollIntoViewIfNeeded();
    await expect(studio.button('Train')).toBeInViewport({ ratio: 1 });
    await expect.poll(() => page.getByRole('main').evaluate((main) => main.scrollWidth)).toBe(width);
  }
});

test('the theme follows the system until one is chosen, and the choice lasts', async ({ studio, page }) => {
  const scheme = expect(page.locator('html'));
  await studio.open();
  await page.emulateMedia({ colorScheme: 'dark' });
  await scheme.toHaveCSS('color-scheme', 'dark');
  await studio.set('Theme', 'light');
  await studio.reload();
  await scheme.toHaveCSS('color-scheme', 'light');
});
