// Keeps the browser's own controls from doing what was not meant, wherever in the page they stand.

/** On a closed list, each of these would take another value at once. */
const CHOOSING_KEY = /^(\S|Arrow\w+|Home|End|Page\w+)$/u;

let press: PointerEvent | undefined;

export function guardControls(): void {
  addEventListener('keydown', openListFirst);
  addEventListener('pointerdown', (event) => (press = event), true);
  for (const end of ['pointerup', 'pointercancel']) addEventListener(end, () => (press = undefined), true);
}

/** Makes a press that is under way a click on what it began on, even if that moves from under the pointer. */
export function holdPress(): void {
  const control = (press?.target as Element | undefined)?.closest('button, input, label, summary');
  control?.setPointerCapture(press!.pointerId);
}

function openListFirst(event: KeyboardEvent): void {
  const { target, key, ctrlKey, metaKey } = event;
  if (!(target instanceof HTMLSelectElement) || ctrlKey || metaKey || !CHOOSING_KEY.test(key)) return;
  event.preventDefault();
  target.showPicker?.();
}
