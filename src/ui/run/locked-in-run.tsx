import type { ReactElement, ReactNode } from 'react';
import { isActive, useRun } from './store.ts';

/** Disables the controls in it during a run, so that what they show is what is running. */
export function LockedInRun({ children }: { children: ReactNode }): ReactElement {
  return <fieldset disabled={useRun(isActive)}>{children}</fieldset>;
}
