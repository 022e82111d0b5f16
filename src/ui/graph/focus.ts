// The keyboard's way between the graph and the inspector.

export const CANVAS_ID = 'graph-canvas';
export const LAYER_FORM_ID = 'layer-form';

export function focusCanvas(): void {
  document.getElementById(CANVAS_ID)?.focus({ preventScroll: true });
}

export function focusField(which: 'name' | 'options'): void {
  const form = document.getElementById(LAYER_FORM_ID);
  if (!form) return;
  form.closest('details')!.open = true;
  const [name, firstOption = name] = form.querySelectorAll<HTMLElement>('input, select');
  const field = which === 'name' ? name : firstOption;
  field.focus();
  if (field instanceof HTMLInputElement) field.select();
}
