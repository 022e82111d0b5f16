// A project is named after its first files, unless the user has named it.
import { withoutEnding } from '../../data/files/paths.ts';
import type { Item } from '../data/gather.ts';
import { useIntake } from '../data/intake.ts';
import { useProject } from './store.ts';

export const UNTITLED = 'Untitled';
const DEMO = 'Demo';
export const MY_WORDS = 'My words';
const MAX_LENGTH = 100;

export function nameAfter([first, ...others]: readonly Item[]): void {
  if (![UNTITLED, DEMO, MY_WORDS].includes(useProject.getState().name)) return;
  const stem = first.size === undefined ? first.name : withoutEnding(withoutEnding(first.name));
  const name = others.length > 0 ? UNTITLED : stem.slice(0, MAX_LENGTH);
  useProject.setState({ name });
  useIntake.setState({ givenName: name });
}

/** For when those files are gone. */
export function nameAfterDemo(name: string): void {
  if ([useIntake.getState().givenName, DEMO, MY_WORDS].includes(useProject.getState().name))
    useProject.setState({ name });
}
