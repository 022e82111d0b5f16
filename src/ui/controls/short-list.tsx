import { type ReactElement, useState } from 'react';
import { formatCount } from '../../base/units.ts';

/** How many more each click shows. */
const STEP = 200;

interface Props<T> {
  readonly label: string;
  readonly items: readonly T[];
  /** How many are shown at first. */
  readonly first: number;
  /** Gives an `li` with a key. */
  children(item: T): ReactElement;
}

/** A list that may have thousands of items, of which few are drawn unless they are asked for. */
export function ShortList<T>({ label, items, first, children }: Props<T>): ReactElement {
  const [shown, setShown] = useState(first);
  return (
    <>
      <ul aria-label={label}>{items.slice(0, shown).map(children)}</ul>
      {items.length > shown && (
        <button type="button" className="link" onClick={() => setShown(shown + STEP)}>
          {formatCount(items.length - shown)} more…
        </button>
      )}
    </>
  );
}
