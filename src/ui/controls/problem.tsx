import type { ReactElement } from 'react';

/** Nothing while there is no message. */
export function Problem({ message }: { message?: string | false }): ReactElement | null {
  if (!message) return null;
  return (
    <p className="callout error" role="alert">
      {message}
    </p>
  );
}
