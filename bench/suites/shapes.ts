import { measureOn } from '../platforms.ts';
import { printShapes } from '../shapes.ts';
import type { Selection } from './suite.ts';

/** On the first platform alone, as each takes minutes. */
export function shapes({ platforms }: Selection): Promise<void> {
  return printShapes(measureOn(platforms[0]));
}
