import { readFileSync } from 'node:fs';

/** Opens the studio on a network that trains in a moment. */
export async function openSmall(studio, epochs = 2) {
  await studio.open();
  await studio.setHidden([16]);
  await studio.set('Epochs', epochs);
}

export function runRow(studio, name) {
  return studio.page.getByRole('table', { name: 'Runs' }).getByRole('row', { name, exact: true });
}

export function startNote(studio) {
  return studio.page.getByTestId('start');
}

/** Presses a button, and gives the download that comes of it. */
export async function downloaded(studio, button) {
  const [download] = await Promise.all([studio.page.waitForEvent('download'), studio.button(button).click()]);
  const path = await download.path();
  return { name: download.suggestedFilename(), bytes: readFileSync(path) };
}

/** Does what makes the page load anew, and waits until it has. */
export async function reopening(studio, act) {
  await Promise.all([studio.page.waitForEvent('load'), act()]);
  await studio.checked();
}
