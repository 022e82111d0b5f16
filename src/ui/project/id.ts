import { create } from 'zustand';

/** Not `randomUUID`, which a page that is served over plain http lacks. */
export function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
}

/** Of the project that this tab has open. It is settled before anything is drawn. */
export const useProjectId = create(() => ({ id: newId() }));
