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

/** Does what makes the page load anew, and waits until it has. */
export async function reopening(studio, act) {
  await Promise.all([studio.page.waitForEvent('load'), act()]);
  await studio.checked();
}

/** Chooses how Train starts: 'Afresh' or 'Go on'. */
export function chooseStart(studio, way) {
  return studio.page.getByRole('radio', { name: way, exact: true }).check();
}
