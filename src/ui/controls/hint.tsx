import type { ReactElement, ReactNode } from 'react';

interface Props {
  /** What to do next. */
  readonly first: ReactNode;
  /** What will come of it. */
  readonly then: string;
  /** A button that does it, or a meter. */
  readonly children?: ReactNode;
}

/** Fills a view that has nothing to show yet. */
export function Hint({ first, then, children }: Props): ReactElement {
  return (
    <div className="hint">
      <p>{first}</p>
      <p className="muted">{then}</p>
      {children}
    </div>
  );
}
